"""The sparks that hits throw, as a Geometry Nodes modifier.

It reads the hits from the table that the rings read, and works each spark out from its age. So sparks leave the
surface as it is posed, and need no bake of their own. Lengths are in reaches and times in lives, as in table.py.
"""

from typing import Any, NamedTuple, Self

from bpy.types import NodeTree, Object

from ..blender.datablocks import retire
from ..blender.nodes import modifiers, shading
from ..blender.nodes.graph import Graph, Outputs, Wire, new_tree
from ..blender.particles import look_groups, particle_material
from ..blender.particles.look_nodes import PointShading
from ..core.color import RGB
from ..timeline.moment import Moment
from .light import EARLY
from .look import SparkLook
from .mesh import rest
from .settings import RIPPLE, SPARK_LIFE, SPARK_POINTS, limit_sparks
from .shader import rings, table_image
from .table import WIDTH

MARK = "halo_fx_sparks"
DRAG = 4.5  # in a life, a spark slows by e to this power
STREAK = 0.08  # how far back in time a spark's streak reaches
RADIUS, BRIGHTNESS = 0.0065, 4.0

_NUMBERS = ("Reach", "Flight", "Fall", "Life", "Start", "Loop", "FPS", "Rows")
_INPUTS = (
    {"Geometry": "Geometry", "Material": "Material", "Table": "Image"}
    | dict.fromkeys(("Stamp", "Hits", "Sparks"), "Int")
    | dict.fromkeys((*_NUMBERS, "Red", "Green", "Blue", "X", "Y", "Z"), "Float")
)
_SOCKETS = {name: f"Socket_{number}" for number, name in enumerate(_INPUTS)}


class Throw(NamedTuple):
    """The settings that sparks depend on. Times are in frames here."""

    sparks: int
    color: RGB
    numbers: tuple[float, ...]  # the first of _NUMBERS

    @classmethod
    def of(cls, moment: Moment) -> Self | None:
        values, fps = moment.values, moment.fps
        timing = values.life * fps, values.start_frame, values.loop * fps, fps
        numbers = values.reach, values.spark_reach, values.spark_fall, *timing
        return cls(values.sparks, values.spark_color, numbers) if values.sparks else None


def would_be_repainted(obj: Object) -> bool:
    """A material in the object's own first slot replaces that of any points that a modifier adds."""
    return any(slot.link == "OBJECT" and slot.material for slot in obj.material_slots[:1])


def keep(obj: Object, glow: NodeTree, source: rings.Tabulated, throw: Throw | None, at_once: int) -> None:
    """`at_once` is the most hits whose sparks are in the air together."""
    if throw is None:
        remove(obj)
        return
    limit_sparks(throw.sparks, at_once)
    material, image = _held(obj)
    table, is_good = source.table, material and particle_material.is_current(material, obj, False)
    numbers = (*throw.numbers, len(table.texels), *throw.color, *source.scale)
    given = (
        material if is_good else _new_material(obj),
        table_image.image_in(rings.groups_in(glow)),
        table.stamp,  # as Blender does not notice that an image was rewritten
        (table.directory - WIDTH) // 2,
        throw.sparks,
        *map(float, numbers),
    )
    modifiers.update(modifiers.attach(obj, MARK, _build), dict(zip(list(_SOCKETS.values())[1:], given, strict=True)))
    for block in (material, image):
        retire(block, obj)


def remove(obj: Object) -> None:
    if modifier := modifiers.find(obj, MARK):
        held = _held(obj)
        modifiers.update(modifier, {_SOCKETS["Table"]: None})
        modifiers.remove(modifier)
        for block in held:
            retire(block, obj)


def _held(obj: Object) -> list[Any]:
    return [modifiers.get(obj, MARK, _SOCKETS[name]) for name in ("Material", "Table")]


def _new_material(obj: Object) -> Any:
    material = particle_material.new(obj, RIPPLE, look_groups.shared(obj, SparkLook(), PointShading, False))
    material.name, material.diffuse_color = ".Halo FX Sparks", (1, 0.6, 0.2, 1)
    shading.light_scene_with(material, False)
    return material


class _Nodes(Graph):
    def stored(self, geometry: Wire, **values: Wire) -> Wire:
        for name, value in values.items():
            kind = "FLOAT_VECTOR" if value.socket.type in ("VECTOR", "RGBA") else "FLOAT"
            inputs = {0: geometry, "Name": name, "Value": value}
            geometry = self.node("GeometryNodeStoreNamedAttribute", inputs, data_type=kind)[0]
        return geometry

    def read(self, name: str, kind: str = "FLOAT") -> Wire:
        return self.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)[0]

    def copies(self, points: Wire, count: Wire | int) -> tuple[Wire, Wire]:
        """The copies of each point, and the number of each."""
        copied = self.node("GeometryNodeDuplicateElements", {0: points, "Amount": count})
        return copied[0], copied[1]

    def random(self, seed: Wire, number: Wire) -> Wire:
        """Three numbers from 0 to 1."""
        return self.node("ShaderNodeTexWhiteNoise", {"Vector": seed, "W": number}, noise_dimensions="4D")["Color"]


def _young_hits(graph: _Nodes, given: Outputs) -> Wire:
    """A point at the rest place of each hit that has sparks in the air, with its `age`, `strength` and `size`."""

    def texel(after: int) -> Outputs:
        address = graph.node("GeometryNodeInputIndex")[0] * 2 + (WIDTH + after + 0.5)
        row = graph.math("FLOOR", address / WIDTH)
        where = graph.join(address / WIDTH - row, (row + 0.5) / given["Rows"], 0)
        return graph.node("GeometryNodeImageTexture", {0: given["Table"], "Vector": where}, interpolation="Closest")

    frame = graph.node("GeometryNodeInputSceneTime")["Frame"]
    in_loop = given["Start"] + graph.math("FLOORED_MODULO", frame - given["Start"], given["Loop"])
    now = graph.either(graph.math("GREATER_THAN", given["Loop"], 0), in_loop, frame, "FLOAT") / given["Life"]
    first, second = texel(0), texel(1)
    place = first["Color"] / graph.join(given["X"], given["Y"], given["Z"])
    points = graph.node("GeometryNodePoints", {"Count": given["Hits"], "Position": place})[0]
    facts = {"age": now - first["Alpha"] * WIDTH, "strength": graph.split(second["Color"])[0]}
    points = graph.stored(points, **facts, size=given["Reach"] * 2 / second["Alpha"], seed=first["Color"])
    is_young = graph.math("GREATER_THAN", graph.read("age"), -EARLY) * graph.math(
        "LESS_THAN", graph.read("age"), SPARK_LIFE
    )
    return graph.node("GeometryNodeSeparateGeometry", {0: points, "Selection": is_young})[0]


def _on_surface(graph: _Nodes, mesh: Wire, hits: Wire, to_world: Wire) -> Wire:
    """Gives each hit its `origin` and `normal` in the world, from the mesh as it is posed."""
    position, vectors = graph.node("GeometryNodeInputPosition")[0], "FLOAT_VECTOR"
    mesh = graph.node("GeometryNodeSeparateComponents", {0: mesh})["Mesh"]
    inverse = graph.node("FunctionNodeInvertMatrix", {0: to_world})[0]
    for_normals = graph.node("FunctionNodeTransposeMatrix", {0: inverse})[0]
    posed = {
        "origin": graph.node("FunctionNodeTransformPoint", {0: position, 1: to_world})[0],
        "outward": graph.node(
            "FunctionNodeTransformDirection", {0: graph.node("GeometryNodeInputNormal")[0], 1: for_normals}
        )[0],
    }
    moved = {0: graph.stored(mesh, **posed), "Position": graph.read(rest.ATTRIBUTE, vectors)}
    at_rest = graph.node("GeometryNodeSetPosition", moved)[0]

    def sampled(name: str) -> Wire:
        inputs = {0: at_rest, "Value": graph.read(name, vectors)}
        return graph.node("GeometryNodeSampleNearestSurface", inputs, data_type=vectors)[0]

    return graph.stored(hits, **{name: sampled(name) for name in posed})


def _flying(graph: _Nodes, given: Outputs, hits: Wire) -> Wire:
    """Each spark as a streak of points, in the world."""
    seed, origin, outward = (graph.read(name, "FLOAT_VECTOR") for name in ("seed", "origin", "outward"))
    sparks, number = graph.copies(hits, given["Sparks"])
    scatter = graph.vector("NORMALIZE", graph.random(seed, number) - 0.5)
    outward = graph.vector("NORMALIZE", outward)
    rising = graph.vector("DOT_PRODUCT", scatter, outward)
    heading = graph.vector("NORMALIZE", scatter + outward * (graph.math("ABSOLUTE", rising) - rising + 0.15))
    speed, lasting, brightness = graph.split(graph.random(seed, number + 0.5))
    size = graph.read("size")
    way = heading * ((speed * speed * 0.8 + 0.2) * given["Flight"] * size)
    sparks = graph.stored(sparks, way=way, span=(lasting * 0.65 + 0.35) * SPARK_LIFE, random=brightness)
    is_alive = graph.math("LESS_THAN", graph.read("age"), graph.read("span"))
    points, step = graph.copies(graph.node("GeometryNodeSeparateGeometry", {0: sparks, 1: is_alive})[0], SPARK_POINTS)

    back, way = step / SPARK_POINTS, graph.read("way", "FLOAT_VECTOR")
    age = (graph.read("age") + 0.02) * (1 - back * graph.math("MINIMUM", STREAK / (graph.read("age") + 0.02), 1))
    slowed, sinking = graph.math("EXPONENT", age * -DRAG), size * given["Fall"] * (0, 0, -1 / SPARK_LIFE**2)
    left = 1 - graph.read("age") / graph.read("span")
    hot = graph.math("POWER", left * (1 - back), 4) * 0.6  # white at first
    color = graph.join(given["Red"], given["Green"], given["Blue"]) + hot
    points = graph.stored(
        points,
        position=origin + way * (1 - slowed) + sinking * (age * age),
        radius=size * RADIUS * (1 - back * 0.4),
        tint=color * (left * (1 - back) * graph.read("strength") * BRIGHTNESS),
        velocity=(way * (slowed * DRAG) + sinking * (age * 2)) * (given["FPS"] / given["Life"]),
    )
    return graph.node("GeometryNodeSetMaterial", {0: points, "Material": given["Material"]})[0]


def _build() -> NodeTree:
    """The sparks are an instance, so that they count for nothing in the mesh's bounds, and are not scaled with it."""
    graph = _Nodes(new_tree("Halo FX Sparks", "Geometry"))
    given, output = graph.interface(_INPUTS, {"Geometry": "Geometry"})
    to_world = graph.node("GeometryNodeObjectInfo", {0: graph.node("GeometryNodeSelfObject")[0]})["Transform"]
    hits = _young_hits(graph, given)
    sparks = graph.node(
        "GeometryNodeGeometryToInstance", {0: _flying(graph, given, _on_surface(graph, given[0], hits, to_world))}
    )
    placed = {0: sparks[0], "Transform": graph.node("FunctionNodeInvertMatrix", {0: to_world})[0]}
    joined = graph.node("GeometryNodeJoinGeometry", {0: graph.node("GeometryNodeSetInstanceTransform", placed)[0]})
    graph.feed(joined.node.inputs[0], given[0])
    count = graph.node("GeometryNodeAttributeDomainSize", {0: hits}, component="POINTCLOUD")["Point Count"]
    graph.feed(output.inputs[0], graph.either(count, joined[0], given[0]))
    graph.arrange()
    return graph.tree

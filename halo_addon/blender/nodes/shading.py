"""Turns a look into shader nodes, and reads and writes the settings that an effect's material holds."""

from collections.abc import Callable
from typing import Any

from bpy.types import ColorRamp, Material, NodeTree, Object

from ...core.color import RGB
from ...looks.shading import Table
from .graph import Graph, Wire

PREFIX = "halo_fx_"  # of uniforms, which are custom properties of the object, and of nodes that we look for
MARK = "halo_fx"  # a custom property that names a material's effect
COVERS = PREFIX + "covers"  # on the material of particles that hide what is behind them
SHARED = PREFIX + "shared"  # on a material that the shells of a show have in common, until one of them is edited
LIGHT, LIGHT_SCENE = PREFIX + "light", "Light Scene"  # the group node that emits, and its switch

Stops = tuple[tuple[float, RGB], ...]


class NodeShading(Graph):
    """The `Shading` of looks/, as shader nodes."""

    def __init__(self, tree: NodeTree) -> None:
        super().__init__(tree)
        self._made: dict[str, Any] = {}

    def _once(self, key: str, make: Callable[[], Any]) -> Any:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def point(self) -> Any:
        return self._once("point", lambda: self.node("ShaderNodePointInfo"))

    def position(self) -> tuple[Wire, Wire, Wire]:
        local = self.node(
            "ShaderNodeVectorTransform", {0: self.point()["Position"]},
            vector_type="POINT", convert_from="WORLD", convert_to="OBJECT",
        )  # fmt: skip
        return self.split(local[0])

    def attribute(self, name: str) -> Wire:
        node = self._once(f"attribute {name}", lambda: self.node("ShaderNodeAttribute", attribute_name=name))
        return node[2]

    def tint(self) -> Wire:
        return self.node("ShaderNodeAttribute", attribute_name="tint")["Vector"]

    def power(self, color: Wire, exponent: float) -> Wire:
        return self.node("ShaderNodeGamma", {0: color, 1: exponent})[0]

    def to_hsv(self, color: Wire) -> tuple[Wire, Wire, Wire]:
        parts = self.node("ShaderNodeSeparateColor", {0: color}, mode="HSV")
        return parts[0], parts[1], parts[2]

    def from_hsv(self, hue: Wire, saturation: Wire, value: Wire) -> Wire:
        return self.node("ShaderNodeCombineColor", {0: hue, 1: saturation, 2: value}, mode="HSV")[0]

    def table(self, rows: Table, place: Wire) -> tuple[Wire, Wire, Wire, Wire]:
        ramp = self.node("ShaderNodeValToRGB", {0: place})
        write_stops(ramp.node.color_ramp, tuple((at / (len(rows) - 1), row[:3]) for at, row in enumerate(rows)))
        for stop, row in zip(ramp.node.color_ramp.elements, rows, strict=True):
            stop.alpha = row[3]
        return (*self.split(ramp[0]), ramp[1])

    def uniform_vector(self, name: str) -> tuple[Wire, Wire]:
        """A uniform's first three numbers as a vector, and its fourth."""
        node = self._once(
            f"vector {name}",
            lambda: self.node("ShaderNodeAttribute", attribute_type="OBJECT", attribute_name=PREFIX + name),
        )
        return node["Vector"], node["Alpha"]

    def uniform(self, name: str) -> tuple[Wire, Wire, Wire, Wire]:
        vector, fourth = self.uniform_vector(name)
        return (*self._once(f"uniform {name}", lambda: self.split(vector)), fourth)


def material_of(obj: Object) -> Any | None:
    """The effect's own material, if the object still has it."""
    data: Any = obj.data
    return next((material for material in data.materials if material and MARK in material), None)


def ramp_node(obj: Object, name: str) -> Any | None:
    material = material_of(obj)
    return material.node_tree.nodes.get(PREFIX + name) if material else None


def read_stops(ramp: ColorRamp) -> Stops:
    stops: Any = ramp.elements
    return tuple((stop.position, tuple(stop.color[:3])) for stop in stops)


def write_stops(ramp: ColorRamp, stops: Stops) -> None:
    while len(ramp.elements) > 1:
        ramp.elements.remove(ramp.elements[-1])
    for index, (position, color) in enumerate(stops):
        stop = ramp.elements.new(position) if index else ramp.elements[0]
        stop.position, stop.color = position, (*color, 1.0)


def set_light_scene(obj: Object, lights: bool) -> None:
    """Light that is not sampled as a lamp would only reach other surfaces as noise."""
    obj.visible_diffuse = obj.visible_volume_scatter = lights
    if material := material_of(obj):
        light_scene_with(material, lights)


def light_scene_with(material: Material, lights: bool) -> None:
    tree: Any = material.node_tree
    sample_as_lamp(material, lights)
    if (node := tree.nodes.get(LIGHT)) and LIGHT_SCENE in node.inputs:
        node.inputs[LIGHT_SCENE].default_value = lights


def sample_as_lamp(material: Material, on: bool) -> None:
    if cycles := getattr(material, "cycles", None):  # absent while the Cycles add-on is off
        cycles.emission_sampling = "FRONT_BACK" if on else "NONE"

"""Gives separate rest positions to each copy that a Mirror or an Array modifier makes of a deformed mesh.

They copy the rest positions as they are, so every copy would show the same hits. One modifier before each stores
attributes, and one after it uses them to do to the rest positions what was done to the points.
"""

from collections.abc import Callable
from typing import Any

from bpy.types import Modifier, Node, NodeTree, Object

from ...blender import compat
from ...blender.nodes import modifiers
from ...blender.nodes.graph import Graph, Outputs, Wire, new_tree
from . import stack

REST = "halo_fx_rest"  # the attribute
NOTES, MIRRORED, ARRAYED = MARKS = "halo_fx_notes", "halo_fx_mirrored", "halo_fx_arrayed"
# What is stored: each point's position, each face's number from 1, and each corner's rest place, which merging spares.
POSITION, FACE, CORNER = "halo_fx_noted_position", "halo_fx_noted_face", "halo_fx_noted_rest"
OBJECT = "Socket_1"
APART = (4, 4, 4)  # in sizes of the mesh, between copies whose layout is not known


def is_one(modifier: Modifier) -> bool:
    return modifier.type in ("MIRROR", "ARRAY") or _is_array_of_nodes(modifier)


def _is_array_of_nodes(modifier: Modifier) -> bool:
    """The Array that Blender 5 adds is a node group."""
    group = getattr(modifier, "node_group", None)
    return group is not None and group.name.startswith("Array") and "Offset Method" in group.interface.items_tree


def keep(obj: Object, copiers: list[Any]) -> list[tuple[Modifier, Modifier]]:
    """Returns our modifiers for before and after each of the user's."""
    spare = {mark: stack.ours(obj, mark) for mark in MARKS}

    def one(mark: str, build: Callable[[], NodeTree]) -> Modifier:
        return spare[mark].pop(0) if spare[mark] else modifiers.add(obj, mark, build)

    pairs = []
    for copier in copiers:
        if copier.type == "MIRROR":
            after, inputs = one(MIRRORED, _build_mirrored), {OBJECT: copier.mirror_object}
        else:
            after, inputs = one(ARRAYED, _build_arrayed), _offsets(copier)
        modifiers.update(after, inputs)
        pairs.append((one(NOTES, _build_notes), after))
    for modifier in (each for left in spare.values() for each in left):
        modifiers.remove(modifier)
    return pairs


def _offsets(modifier: Modifier) -> dict[str, Any]:
    array: Any = modifier
    none, obj = (0, 0, 0), None
    if array.type == "ARRAY":
        constant = array.constant_offset_displace if array.use_constant_offset else none
        relative = array.relative_offset_displace if array.use_relative_offset else none
        obj = array.offset_object if array.use_object_offset else None
    else:
        sockets = array.node_group.interface.items_tree
        shape, method, translation, offset = (
            compat.modifier_input(array, sockets[name].identifier)
            for name in ("Shape", "Offset Method", "Translation", "Offset")
        )
        steps = {("Line", "Relative"): (none, offset), ("Line", "Offset"): (translation, none)}
        constant, relative = steps.get((shape, method), (none, APART))
    return {OBJECT: obj} | {f"Socket_{number}": float(part) for number, part in enumerate((*constant, *relative), 2)}


def _group(name: str, sockets: dict[str, str]) -> tuple[Graph, Outputs, Any]:
    graph = Graph(new_tree(name, "Geometry"))
    return graph, *graph.interface({"Geometry": "Geometry"} | sockets, {"Geometry": "Geometry"})


def _read(graph: Graph, name: str, kind: str = "FLOAT_VECTOR") -> Wire:
    return graph.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)[0]


def _store(graph: Graph, mesh: Wire, name: str, value: Wire, domain: str, kind: str = "FLOAT_VECTOR") -> Outputs:
    inputs = {0: mesh, "Name": name, "Value": value}
    return graph.node("GeometryNodeStoreNamedAttribute", inputs, data_type=kind, domain=domain)


def _finish(graph: Graph, mesh: Wire, output: Node) -> NodeTree:
    for name in (POSITION, FACE, CORNER):
        mesh = graph.node("GeometryNodeRemoveAttribute", {0: mesh, "Name": name})[0]
    graph.feed(output.inputs[0], mesh)
    graph.arrange()
    return graph.tree


def _moved(graph: Graph, point: Wire, matrix: Wire) -> Wire:
    return graph.node("FunctionNodeTransformPoint", {0: point, 1: matrix})[0]


def _matrix_of(graph: Graph, obj: Wire) -> Wire:
    """In the rippling object's space. With no object, it changes nothing."""
    return graph.node("GeometryNodeObjectInfo", {0: obj}, transform_space="RELATIVE")["Transform"]


def _build_notes() -> NodeTree:
    graph, given, output = _group("Halo FX Before Copies", {})
    mesh = _store(graph, given[0], POSITION, graph.node("GeometryNodeInputPosition")[0], "POINT")[0]
    mesh = _store(graph, mesh, FACE, graph.node("GeometryNodeInputIndex")[0] + 1, "FACE", "INT")[0]
    graph.feed(output.inputs[0], _store(graph, mesh, CORNER, _read(graph, REST), "CORNER")[0])
    graph.arrange()
    return graph.tree


def _build_mirrored() -> NodeTree:
    """A point was mirrored along each axis on which it has changed sides."""
    graph, given, output = _group("Halo FX After Mirror", {"Object": "Object"})
    from_mirror = _matrix_of(graph, given["Object"])
    to_mirror = graph.node("FunctionNodeInvertMatrix", {0: from_mirror})[0]
    now, before, rest = (
        _moved(graph, point, to_mirror)
        for point in (graph.node("GeometryNodeInputPosition")[0], _read(graph, POSITION), _read(graph, REST))
    )
    sides = graph.join(*(1 - graph.math("LESS_THAN", part, 0) * 2 for part in graph.split(now * before)))
    return _finish(graph, _store(graph, given[0], REST, _moved(graph, rest * sides, from_mirror), "POINT")[0], output)


def _build_arrayed() -> NodeTree:
    """The next copy starts wherever the faces' numbers start again. Caps have no number, and do not bend."""
    names = [f"{kind} {axis}" for kind in ("Constant", "Relative") for axis in "XYZ"]
    graph, given, output = _group("Halo FX After Array", {"Object": "Object"} | dict.fromkeys(names, "Float"))
    constant, relative = (graph.join(*(given[name] for name in three)) for three in (names[:3], names[3:]))
    face, rest = _read(graph, FACE, "INT"), _read(graph, CORNER)
    inputs = {0: given[0], "Selection": face, "Attribute": rest}
    size = graph.node("GeometryNodeAttributeStatistic", inputs, data_type="FLOAT_VECTOR", domain="CORNER")["Range"]
    shift = graph.node("FunctionNodeCombineTransform", {"Translation": constant + relative * size})[0]
    step = graph.node("FunctionNodeMatrixMultiply", {0: shift, 1: _matrix_of(graph, given["Object"])})[0]

    inputs = {"Index": graph.node("GeometryNodeInputIndex")[0] - 1, "Value": face}
    previous = graph.node("GeometryNodeFieldAtIndex", inputs, data_type="INT", domain="FACE")[0]
    goes_on, no_step = graph.math("GREATER_THAN", face, previous), graph.node("FunctionNodeCombineTransform")[0]
    inputs = {"Value": graph.either(goes_on, no_step, step, "MATRIX")}
    steps = graph.node("GeometryNodeAccumulateField", inputs, data_type="TRANSFORM", domain="FACE")["Leading"]

    place = graph.either(face, _moved(graph, rest, steps), graph.node("GeometryNodeInputPosition")[0], "VECTOR")
    mesh = _store(graph, given[0], CORNER, place, "CORNER")[0]
    stored = _store(graph, mesh, REST, _read(graph, CORNER), "POINT")
    graph.feed(stored.node.inputs["Selection"], graph.node("GeometryNodeInputMeshVertexNeighbors")["Face Count"])
    return _finish(graph, stored[0], output)

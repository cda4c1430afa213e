"""The "Halo FX" modifier on every effect. It shows the effect, a lighter sample, nothing, or a warning.

Motion blur and the exporters need it too, as both assume that an object with no modifier is still.
"""

from enum import IntEnum
from typing import Any

import bpy
from bpy.types import Material, NodeTree, Object

from .. import compat
from . import addon_check, modifiers
from .graph import Graph, Wire, new_tree

NAME = "Halo FX"
MARK = "halo_fx_gate"
WARNING = "Halo FX is not running.\nEnable the extension,\nor bake this effect."
FAILURE = "This effect cannot update.\nSee its Halo FX panel."

_INPUTS = {"Geometry": "Geometry", "State": "Int", "Sample": "Object"}
STATE, SAMPLE = "Socket_1", "Socket_2"


class State(IntEnum):
    PLAIN = 0
    SAMPLED = 1
    IDLE = 2
    FAILED = 3
    BAKED = 4
    ON_MESH = 5  # on a user's mesh, which a warning joins and does not replace
    FAILED_ON_MESH = 6


ASLEEP = len(State)  # added to the state while the add-on is not running


def register() -> None:
    addon_check.register()
    watch()


def unregister() -> None:
    addon_check.unregister()
    watch()


def groups() -> list[Any]:
    return modifiers.groups(MARK)


def _asleep(tree: NodeTree) -> Any:
    return next(node for node in tree.nodes if node.type == "MATH").inputs[1]


def watch() -> None:
    """Have every Halo FX modifier check whether the add-on runs, now and in whichever Blender the file is opened."""
    for tree in groups():
        addon_check.by_driver(_asleep(tree), ASLEEP)


def relax() -> None:
    """Until the next `watch`, go without the drivers if they would have every effect evaluated on every frame."""
    for tree in groups():
        if compat.DRIVERS_RERUN_MODIFIERS:
            addon_check.by_node(_asleep(tree), ASLEEP)
        elif not addon_check.is_driven(tree):  # from another Blender's autosave
            addon_check.by_driver(_asleep(tree), ASLEEP)


def group() -> Any:
    return modifiers.shared_group(MARK, _build)


def attach(obj: Object) -> Any:
    return modifiers.attach(obj, MARK, _build)


def set_input(obj: Object, identifier: str, value: object) -> None:
    modifiers.update(attach(obj), {identifier: value})


def _new_group(name: str) -> tuple[Graph, Any, Any]:
    graph = Graph(new_tree(name, "Geometry"))
    return graph, *graph.interface(_INPUTS, {"Geometry": "Geometry"})


def _build() -> Any:
    """Every node at this level costs time on every frame, so all but the plain case is in a second group."""
    graph, given, output = _new_group(NAME)
    state = given["State"] + 0
    addon_check.by_driver(_asleep(graph.tree), ASLEEP)
    inputs = {"Geometry": given[0], "State": state, "Sample": given["Sample"]}
    special = graph.node("GeometryNodeGroup", inputs, node_tree=_build_special_cases())[0]
    graph.feed(output.inputs[0], graph.either(state, special, given[0]))
    graph.arrange()
    return graph.tree


def _build_special_cases() -> Any:
    graph, given, output = _new_group(f".{NAME} States")
    sample = graph.node("GeometryNodeObjectInfo", {"Object": given["Sample"]})["Geometry"]
    in_viewport = graph.node("GeometryNodeIsViewport")[0]
    material = _warning_material()
    box = graph.node("GeometryNodeBoundBox", {0: given[0]})
    size = graph.vector("DISTANCE", box["Min"], box["Max"]) / 13
    failure, warning = (_text_mesh(graph, message, material) for message in (FAILURE, WARNING))

    def placed(text: Wire, size: Wire, height: Wire | float) -> Wire:
        """As wide as the effect, and tilted to read from the front and from above."""
        corner = size * (-4.7, 0.6, 0.6) + graph.join(0, 0, height)
        return graph.node(
            "GeometryNodeTransform", {0: text, "Translation": corner, "Rotation": (0.8, 0, 0), "Scale": size}
        )[0]

    def instead(text: Wire) -> Wire:
        return placed(text, graph.math("MAXIMUM", size, 0.6), 0)

    def beside_the_mesh(text: Wire) -> Wire:
        joined = graph.node("GeometryNodeJoinGeometry", {0: placed(text, size, graph.split(box["Max"])[2] + size)})
        graph.feed(joined.node.inputs[0], given[0])
        return joined[0]

    shown = {
        State.SAMPLED: graph.either(in_viewport, sample, given[0]),
        State.FAILED: instead(failure),
        State.FAILED_ON_MESH: beside_the_mesh(failure),
        **dict.fromkeys((State.ON_MESH, State.BAKED, ASLEEP + State.BAKED), given[0]),
        **dict.fromkeys(range(ASLEEP, ASLEEP + State.BAKED), instead(warning)),
        **dict.fromkeys((ASLEEP + State.ON_MESH, ASLEEP + State.FAILED_ON_MESH), beside_the_mesh(warning)),
    }
    switch = graph.node("GeometryNodeIndexSwitch", {0: given["State"]}, data_type="GEOMETRY")
    while len(switch.node.index_switch_items) < 2 * ASLEEP:
        switch.node.index_switch_items.new()
    for state, geometry in shown.items():
        graph.feed(switch.node.inputs[1 + state], geometry)
    graph.feed(output.inputs[0], switch[0])
    graph.arrange()
    return graph.tree


def _warning_material() -> Any:
    """Magenta, the colour in which Blender shows missing data."""
    material = bpy.data.materials.new("Halo FX Warning")
    material.diffuse_color = (1, 0, 1, 1)
    paint = Graph(compat.use_nodes(material))
    paint.tree.nodes.clear()
    paint.node("ShaderNodeOutputMaterial", {0: paint.node("ShaderNodeEmission", {0: (1, 0, 1, 1)})[0]})
    return material


def _text_mesh(graph: Graph, message: str, material: Material) -> Wire:
    warned = graph.node("GeometryNodeWarning", {"Message": message.replace("\n", " ")}, warning_type="ERROR")[0]
    letters = graph.node("GeometryNodeStringToCurves", {"String": message, "Size": warned})[0]
    filled = graph.node("GeometryNodeRealizeInstances", {0: graph.node("GeometryNodeFillCurve", {0: letters})[0]})[0]
    return graph.node("GeometryNodeSetMaterial", {0: filled, "Material": material})[0]

"""The modifier that plays a bake back, with no add-on."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import NodeTree, Object

from ...arrays import GOLDEN
from ..nodes import display, modifiers
from ..nodes.graph import Graph, Outputs, Wire, new_tree

MARK = "halo_fx_baked"
FIRST, LAST, HAS_GEOMETRY, STATE = (f"Socket_{number}" for number in range(1, 5))
# STORED_FIRST to STORED_LAST are the frames that have geometry. BASE and FRAMES are for frame_store.py.
MATERIAL, STORED_FIRST, STORED_LAST, BASE, FRAMES = (f"Socket_{number}" for number in range(6, 11))
_FIRST_INPUTS = {"Geometry": "Geometry", "First": "Float", "Last": "Float", "Has Geometry": "Bool", "State": "Int"}
_LATER_INPUTS = {
    "Material": "Material", "Stored First": "Float", "Stored Last": "Float", "Base": "Object", "Frames": "Object",
}  # fmt: skip

# From the group's inputs and the frame, to the geometry of that frame and whether it is lost.
Player = Callable[[Graph, Outputs, Wire], tuple[Wire, Wire]]


def all_modifiers() -> list[Any]:
    found = (modifiers.find(obj, MARK) for obj in bpy.data.objects)
    return [modifier for modifier in found if modifier]


def add(obj: Object, group: NodeTree) -> Any:
    """Straight after our own modifier. The user's come later, and so stay live."""
    modifier = modifiers.add_group(obj, group)
    obj.modifiers.move(len(obj.modifiers) - 1, obj.modifiers[:].index(display.attach(obj)) + 1)
    return modifier


def shared_group() -> Any:
    """The one that plays Blender's own bakes."""
    local = (group for group in modifiers.groups(MARK) if not group.library)
    group = next((group for group in local if any(node.bl_idname == "GeometryNodeBake" for node in group.nodes)), None)
    if group:
        upgrade(group)
    return group or new_group(play_bake_node)


def new_group(player: Player) -> Any:
    graph = Graph(new_tree("Halo FX Bake", "Geometry"))
    graph.interface(_FIRST_INPUTS, {"Geometry": "Geometry"})
    _fill(graph, player)
    return modifiers.marked(graph.tree, MARK)


def upgrade(group: NodeTree) -> None:
    """Rebuild the group of an earlier release round its Bake node, to which the baked data belongs."""
    interface: Any = group.interface
    if "Material" not in interface.items_tree:
        _fill(Graph(group), play_bake_node)


def _fill(graph: Graph, player: Player) -> None:
    for node in [node for node in graph.tree.nodes if node.bl_idname != "GeometryNodeBake"]:
        graph.tree.nodes.remove(node)
    given, output = graph.interface(_LATER_INPUTS, {})
    for name in _LATER_INPUTS:
        graph.tree.interface.items_tree[name].hide_in_modifier = True
    frame = graph.node("GeometryNodeInputSceneTime")["Frame"]
    stored, is_lost = player(graph, given, frame)
    # Blender's bake knows a material only by name, and only from a frame that it has shown.
    painted = graph.node("GeometryNodeSetMaterial", {0: stored, "Material": given["Material"]})[0]
    baked = graph.either(is_lost, _displayed(graph, given[0], int(display.State.FAILED)), painted)
    # Outside its frames a bake would stand still, so there the Halo FX modifier decides, as for a live effect.
    outside = graph.math("LESS_THAN", frame, given["First"]) + graph.math("GREATER_THAN", frame, given["Last"])
    live = _displayed(graph, given[0], given["State"])
    graph.feed(output.inputs[0], graph.either(outside, live, graph.either(given["Has Geometry"], baked, given[0])))
    graph.arrange()


def _displayed(graph: Graph, geometry: Wire, state: Wire | int) -> Wire:
    return graph.node("GeometryNodeGroup", {0: geometry, "State": state}, node_tree=display.group())[0]


def bake_node(graph: Graph) -> Outputs:
    """It stores the geometry, and a number that tells which frame that is."""
    node = next((node for node in graph.tree.nodes if node.bl_idname == "GeometryNodeBake"), None)
    node = node or graph.node("GeometryNodeBake").node
    for kind, name in (("GEOMETRY", "Geometry"), ("FLOAT", "Frame Check"))[len(node.bake_items) :]:
        node.bake_items.new(kind, name)
    return Outputs(graph, node)


def frame_check(graph: Graph, frame: Wire) -> Wire:
    """Never 0, and never what Blender would blend from the frames on either side."""
    turn = graph.math("FRACT", graph.math("FLOORED_MODULO", frame, 1000) * GOLDEN)
    return turn * turn + 1


def play_bake_node(graph: Graph, given: Outputs, frame: Wire) -> tuple[Wire, Wire]:
    """A Bake node passes its inputs on if all its files are lost, and blends over single ones."""
    bake = bake_node(graph)
    graph.feed(bake.node.inputs[1], -1.0)
    first, last = given["Stored First"], given["Stored Last"]  # both 0 in a bake by 0.1, which has no check
    nearest = graph.node("ShaderNodeClamp", {0: graph.math("ROUND", frame), 1: first, 2: last})[0]
    is_checked = graph.math("GREATER_THAN", last, first) * graph.math("COMPARE", nearest, frame, 0)
    is_wrong = is_checked * (1 - graph.math("COMPARE", bake[1], frame_check(graph, frame), 1e-3))
    return bake[0], is_wrong + graph.math("LESS_THAN", bake[1], 0)

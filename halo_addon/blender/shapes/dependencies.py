"""Has Blender evaluate a shape's objects even while they are hidden, through a modifier that names them."""

from typing import Any

import bpy
from bpy.types import ID, Object

from ...core.errors import HaloError
from ...effects import features
from .. import compat, properties
from ..datablocks import retire
from ..nodes import modifiers
from ..nodes.graph import Graph, new_tree

MARK = "halo_fx_shapes"


def named(modifier: Any) -> list[Object]:
    return [node.inputs[0].default_value for node in modifier.node_group.nodes if node.type == "OBJECT_INFO"]


def keep(obj: Object, parts: list[Object]) -> None:
    modifier = modifiers.find(obj, MARK)
    if obj.library or (named(modifier) if modifier else []) == parts:
        return
    old = modifier and modifier.node_group
    if not parts:
        modifiers.detach(obj, MARK)
    elif modifier:
        modifier.node_group = _group(parts)  # a new one, as a duplicate of the effect may use the old
    else:
        modifiers.add_group(obj, _group(parts))
    retire(old, obj)


def own_blocks(obj: Object) -> list[ID]:
    modifier = modifiers.find(obj, MARK)
    return [modifier.node_group] if modifier and modifier.node_group.users == 1 else []


def _group(parts: list[Object]) -> Any:
    graph = Graph(new_tree("Halo FX Shapes", "Geometry"))
    given, output = graph.interface({"Geometry": "Geometry"}, {"Geometry": "Geometry"})
    graph.feed(output.inputs[0], given[0])
    for part in parts:
        graph.node("GeometryNodeObjectInfo", {0: part})
    graph.arrange()
    return modifiers.marked(graph.tree, MARK)


def refuse_feedback(obj: Object, model: Object, parts: list[Object]) -> None:
    if model == obj:
        raise HaloError(f"{obj.name!r} cannot be its own shape.")
    if properties.can(model, features.PARTICLES):
        raise HaloError(f"{model.name!r} is a Halo FX effect, and so cannot be a shape.")
    for part in parts:
        if any(obj in _objects_of(modifier) for modifier in part.modifiers):
            raise HaloError(f"The shape {model.name!r} refers back to {obj.name!r}, by a modifier of {part.name!r}.")


def _objects_of(modifier: Any) -> set[Any]:
    """All that it reads: by its own properties, its inputs, or nodes at any depth."""
    pointers = (each.identifier for each in modifier.bl_rna.properties if each.type == "POINTER")
    found = {getattr(modifier, name) for name in pointers}
    trees = [modifier.node_group] if getattr(modifier, "node_group", None) else []
    for item in trees[0].interface.items_tree if trees else ():
        if getattr(item, "socket_type", "") in ("NodeSocketObject", "NodeSocketCollection") and item.in_out == "INPUT":
            found.add(compat.modifier_input(modifier, item.identifier))
    for tree in trees:
        trees += [node.node_tree for node in tree.nodes if getattr(node, "node_tree", None) not in (None, *trees)]
        sockets = (socket for node in tree.nodes for socket in node.inputs)
        found |= {socket.default_value for socket in sockets if socket.type in ("OBJECT", "COLLECTION")}
    return found.union(*(each.all_objects for each in found if isinstance(each, bpy.types.Collection)))

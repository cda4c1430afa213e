"""Our Geometry Nodes modifiers, which are known by a mark on their node group, whatever they are renamed to."""

from collections.abc import Callable, Mapping
from typing import Any

import bpy

from .. import compat


def find(obj: bpy.types.Object, mark: str) -> Any | None:
    for modifier in obj.modifiers:
        if isinstance(modifier, bpy.types.NodesModifier) and modifier.node_group and mark in modifier.node_group:
            return modifier
    return None


def is_ours(modifier: bpy.types.Modifier) -> bool:
    group = getattr(modifier, "node_group", None)
    return group is not None and any(key.startswith("halo_fx") for key in group.keys())  # noqa: SIM118


def groups(mark: str) -> list[Any]:
    # While Blender enables add-ons at start-up, bpy.data has no collections.
    return [group for group in getattr(bpy.data, "node_groups", ()) if mark in group]


def shared_group(mark: str, build: Callable[[], Any]) -> Any:
    """All objects share one group for each mark, which is built when first needed."""
    group = next((group for group in groups(mark) if not group.library), None)
    return group or marked(build(), mark)


def marked(group: bpy.types.NodeTree, mark: str) -> Any:
    interface: Any = group.interface
    group[mark] = True
    for item in list(interface.items_tree):  # an edit frees the list that Blender is walking
        item.hide_in_modifier = item.socket_type != "NodeSocketGeometry"
    return group


def add(obj: bpy.types.Object, mark: str, build: Callable[[], Any]) -> Any:
    return add_group(obj, shared_group(mark, build))


def add_group(obj: bpy.types.Object, group: bpy.types.NodeTree) -> Any:
    modifier: Any = obj.modifiers.new(group.name, "NODES")
    modifier.node_group, modifier.show_expanded = group, False
    return modifier


def attach(obj: bpy.types.Object, mark: str, build: Callable[[], Any]) -> Any:
    return find(obj, mark) or add(obj, mark, build)


def get(obj: bpy.types.Object, mark: str, identifier: str) -> Any:
    modifier = find(obj, mark)
    return compat.modifier_input(modifier, identifier) if modifier else None


def update(modifier: bpy.types.Modifier, inputs: Mapping[str, Any]) -> None:
    obj: Any = modifier.id_data
    for identifier, value in inputs.items():
        old = compat.modifier_input(modifier, identifier)
        if old != value:
            compat.set_modifier_input(modifier, identifier, value)
            obj.update_tag(refresh={"DATA"})
            if isinstance(value or old, bpy.types.ID):
                modifier.show_viewport = modifier.show_viewport  # makes Blender see the new dependency


def remove(modifier: bpy.types.NodesModifier) -> None:
    group: Any = modifier.node_group
    obj: Any = modifier.id_data
    for item in group.interface.items_tree:
        if item.socket_type in ("NodeSocketMaterial", "NodeSocketObject"):  # or it may stay counted as a user
            compat.set_modifier_input(modifier, item.identifier, None)
    obj.modifiers.remove(modifier)


def detach(obj: bpy.types.Object, mark: str) -> None:
    if modifier := find(obj, mark):
        remove(modifier)

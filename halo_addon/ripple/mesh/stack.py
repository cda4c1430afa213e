"""Finds and moves a ripple's modifiers among the user's."""

from typing import Any

from bpy.types import Modifier, Object

from ...blender.nodes import modifiers


def is_fixed(modifier: Modifier) -> bool:
    """An override cannot remove a modifier of its library's, and has it twice after moving it."""
    obj: Any = modifier.id_data
    return obj.override_library is not None and modifier.is_override_data


def ours(obj: Object, mark: str) -> list[Any]:
    """Those with this mark that may be changed."""
    stack: Any = obj.modifiers
    return [each for each in stack if modifiers.is_ours(each) and mark in each.node_group and not is_fixed(each)]


def arrange(obj: Object, order: list[Modifier]) -> None:
    """Move our modifiers, and never the user's, until these are in this order."""
    if [each for each in obj.modifiers if each in order] == order:
        return
    for previous, modifier in zip([None, *order], order, strict=False):
        if modifiers.is_ours(modifier) and not is_fixed(modifier):
            now, after = obj.modifiers.find(modifier.name), obj.modifiers.find(previous.name) if previous else -1
            obj.modifiers.move(now, after if now < after else after + 1)

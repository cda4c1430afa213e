"""Keeps undo from crashing on the data-blocks that effects make between two of its steps.

To be quick, undo leaves alone whatever is the same in both steps. If that has since come to point at a new
data-block, which undo does delete, the pointer dangles. While Global Undo is off, everything is read afresh.
"""

import bpy
from bpy.app.handlers import persistent
from bpy.types import ID

from .. import properties, runtime
from ..context import current_context
from ..nodes import display

_KINDS = ("objects", "pointclouds", "meshes", "materials", "node_groups", "images")

_newest_read = 0  # the highest session_uid when everything was last read afresh
_before_reread: list[tuple[bool, int]] = []  # whether the preferences were unsaved, and the scene's address


def _blocks() -> list[ID]:
    return [block for kind in _KINDS for block in getattr(bpy.data, kind)]


def _held_by_effects(blocks: list[ID]) -> dict[ID, set[ID]]:
    """Those that are part of an effect, each with its users."""
    users = bpy.data.user_map(subset=_blocks())

    def is_held(block: ID, seen: set[ID]) -> bool:
        if isinstance(block, bpy.types.Object) and properties.kind_of(block):
            return True
        seen.add(block)
        return any(user not in seen and is_held(user, seen) for user in users.get(block, ()))

    return {block: users[block] for block in blocks if is_held(block, set())}


@persistent
def _before_undo(*_: object) -> None:
    new = [block for block in _blocks() if block.session_uid > _newest_read] if display.groups() else []
    held, context = _held_by_effects(new) if new else {}, current_context()
    if not held:
        return
    # Undo never restores linked data, so reload any that points at a data-block made in this file.
    for library in {user.library for block, users in held.items() if not block.library for user in users} - {None}:
        library.reload()
    if context.preferences.edit.use_global_undo:
        _before_reread.append((context.preferences.is_dirty, context.scene.as_pointer()))
        context.preferences.edit.use_global_undo = False


@persistent
def _after_undo(*_: object) -> None:
    if _before_reread:
        context, (was_dirty, scene_was_at) = current_context(), _before_reread.pop()
        context.preferences.edit.use_global_undo, context.preferences.is_dirty = True, was_dirty
        if context.scene.as_pointer() != scene_was_at:  # a step inside Edit Mode reads nothing
            _all_read()
            # Blender tells no handler of its first evaluation, and a step may be older than its effects' last update.
            context.view_layer.update()
            for live in runtime.lives():
                live.redraw()


@persistent
def _all_read(*_: object) -> None:
    global _newest_read
    _newest_read = max((block.session_uid for block in _blocks()), default=0)


HANDLERS = (
    ("load_post", _all_read),
    *((f"{event}_pre", _before_undo) for event in ("undo", "redo")),
    *((f"{event}_post", _after_undo) for event in ("undo", "redo")),
)

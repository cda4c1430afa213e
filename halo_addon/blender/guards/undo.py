"""Keeps undo from crashing on the data-blocks that effects make between two of its steps.

To be quick, undo leaves alone whatever is the same in both steps. If that has since come to point at a new
data-block, which undo does delete, the pointer dangles. While Global Undo is off, everything is read afresh.

That moves every data-block, while the steps keep the old addresses. A later quick step can then take a data-block's
pointer to itself, such as a Render Layers node's scene, for another's, and clear it.
"""

import bpy
from bpy.app.handlers import persistent
from bpy.types import ID

from .. import properties, runtime
from ..context import current_context
from ..nodes import display

_KINDS = ("objects", "pointclouds", "meshes", "materials", "node_groups", "images")

_newest_read = 0  # the highest session_uid when everything was last read afresh
_has_moved = False  # since the oldest step was made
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


def _anything_points_at_itself() -> bool:
    """Our modifier's group does, but is mended whenever the file is saved."""
    users = bpy.data.user_map(subset=list({*bpy.data.scenes, *_blocks()} - set(display.groups())))
    return any(block in used_by for block, used_by in users.items())


@persistent
def _before_undo(*_: object) -> None:
    _prepare(_has_moved and _anything_points_at_itself())


@persistent
def _before_redo(*_: object) -> None:
    _prepare(_has_moved)  # what the next step holds is unknown


def _prepare(must_reread: bool) -> None:
    new = [block for block in _blocks() if block.session_uid > _newest_read] if display.groups() else []
    held, context = _held_by_effects(new) if new else {}, current_context()
    # Undo never restores linked data, so reload any that points at a data-block made in this file.
    for library in {user.library for block, users in held.items() if not block.library for user in users} - {None}:
        library.reload()
    if (held or must_reread) and context.preferences.edit.use_global_undo:
        _before_reread.append((context.preferences.is_dirty, context.scene.as_pointer()))
        context.preferences.edit.use_global_undo = False


@persistent
def _after_undo(*_: object) -> None:
    if _before_reread:
        context, (was_dirty, scene_was_at) = current_context(), _before_reread.pop()
        context.preferences.edit.use_global_undo, context.preferences.is_dirty = True, was_dirty
        if context.scene.as_pointer() != scene_was_at:  # a step inside Edit Mode reads nothing
            _all_read(has_moved=True)
            # Blender tells no handler of its first evaluation, and a step may be older than its effects' last update.
            context.view_layer.update()
            for live in runtime.lives():
                live.redraw()


def _all_read(has_moved: bool) -> None:
    global _newest_read, _has_moved
    _newest_read, _has_moved = max((block.session_uid for block in _blocks()), default=0), has_moved


@persistent
def _after_load(*_: object) -> None:
    _all_read(has_moved=False)


HANDLERS = (
    ("load_post", _after_load),
    ("undo_pre", _before_undo),
    ("redo_pre", _before_redo),
    *((f"{event}_post", _after_undo) for event in ("undo", "redo")),
)

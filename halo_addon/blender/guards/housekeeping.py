"""Keeps saved files and undo steps whole, and free of the Play tool's unrecorded shells."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from .. import compat, data_images, runtime
from ..context import current_context
from ..delivery import bake_folders
from ..light_pass import light_scene
from ..nodes import display

TRIAL = "halo_fx_trial"  # marks a shell that was burst with the pointer while Record was off

_relative_bakes: list[tuple[Any, Any]] = []  # during a save


@persistent
def _remove_trials(*_: object) -> None:
    if trials := [obj for obj in bpy.data.objects if TRIAL in obj] if display.groups() else []:
        from ..authoring.create import remove

        remove(trials)


@persistent
def _before_save(path: str, *_: object) -> None:
    _remove_trials()
    if display.groups():
        from ..particles import idle

        # A script's last edit may have outdated a bake, or added a hit, in any scene that has been evaluated.
        scenes = [scene for scene in bpy.data.scenes if light_scene.MARK not in scene]
        for layer in (layer for scene in scenes for layer in scene.view_layers):
            if layer.depsgraph or layer == current_context().view_layer:
                layer.update()
        for live in runtime.lives():
            live.before_saving()
        idle.shrink_for_saving()
    data_images.pack_all()
    if compat.DRIVERS_RERUN_MODIFIERS:
        display.watch()
    if display.groups() and path and not compat.SAVE_AS_KEEPS_BAKES:
        from ..delivery.bake_modifier import all_modifiers

        _relative_bakes[:] = bake_folders.relative_ones(all_modifiers())
        bake_folders.point_from(path, _relative_bakes)


@persistent
def _after_save(*_: object) -> None:
    display.relax()
    bake_folders.point_from(bpy.data.filepath, _relative_bakes)  # which is the old one, if a copy was saved
    _relative_bakes.clear()


HANDLERS = (
    ("save_pre", _before_save),
    ("save_post", _after_save),
    ("save_post_fail", _after_save),
    *((name, _remove_trials) for name in ("load_post", "undo_post", "redo_post")),
)

"""Keeps every scene that shows an effect fit to render it, however the effect got there."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from .. import properties
from ..authoring import scene_settings
from ..nodes import display, film


def _holds_effect(collection: bpy.types.Collection, seen: set[bpy.types.Collection]) -> bool:
    seen.add(collection)
    for obj in collection.all_objects:
        instanced = obj.instance_collection
        if properties.kind_of(obj) or (instanced and instanced not in seen and _holds_effect(instanced, seen)):
            return True
    return False


def _shows_effect(scene: Any) -> bool:
    return _holds_effect(scene.collection, set()) or bool(scene.background_set and _shows_effect(scene.background_set))


def _look_after(scene: bpy.types.Scene) -> None:
    is_new, is_clear = scene_settings.PREPARED not in scene, scene.render.film_transparent
    shows_effect = bool((is_new or is_clear) and display.groups() and _shows_effect(scene))
    if shows_effect and is_new:
        for change in scene_settings.prepare(scene):
            print(f"Halo FX: {change}.")
    if shows_effect and is_clear and scene.render.use_compositing:
        film.add(scene)
    else:
        film.remove(scene)


@persistent
def _on_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if any(depsgraph.id_type_updated(kind) for kind in ("SCENE", "COLLECTION", "NODETREE")):
        _look_after(scene)


@persistent
def _look_after_all(*_: Any) -> None:
    for scene in bpy.data.scenes:
        _look_after(scene)


@persistent
def _before_undo(*_: Any) -> None:
    """Undo deletes a group that was made since its last step, and may leave a scene pointing at it."""
    for scene in bpy.data.scenes:
        film.remove(scene)


HANDLERS = (
    ("depsgraph_update_post", _on_update),
    *((name, _look_after_all) for name in ("load_post", "save_pre", "render_init", "undo_post", "redo_post")),
    *((name, _before_undo) for name in ("undo_pre", "redo_pre")),
)

"""Keeps every scene that shows an effect fit to render it, however the effect got there."""

import bpy
from bpy.app.handlers import persistent
from bpy.types import Collection, Depsgraph, Scene

from .. import properties
from ..authoring import scene_settings
from ..light_pass import switch
from ..nodes import display, film


def _holds_effect(collection: Collection, seen: set[Collection]) -> bool:
    seen.add(collection)
    for obj in collection.all_objects:
        instanced = obj.instance_collection
        if properties.kind_of(obj) or (instanced and instanced not in seen and _holds_effect(instanced, seen)):
            return True
    return False


def _shows_effect(scene: Scene) -> bool:
    return _holds_effect(scene.collection, set()) or bool(scene.background_set and _shows_effect(scene.background_set))


def _prepare(scene: Scene) -> None:
    is_new, is_clear = scene_settings.PREPARED not in scene, scene.render.film_transparent
    shows_effect = bool((is_new or is_clear) and display.groups() and _shows_effect(scene))
    if shows_effect and is_new:
        for change in scene_settings.prepare(scene):
            print(f"Halo FX: {change}.")
    switch.keep_up(scene)
    if shows_effect and is_clear and scene.render.use_compositing:
        film.add(scene)
    else:
        film.remove(scene)


@persistent
def _on_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if any(depsgraph.id_type_updated(kind) for kind in ("SCENE", "COLLECTION", "NODETREE")):
        _prepare(scene)


@persistent
def _prepare_all(*_: object) -> None:
    for scene in bpy.data.scenes:
        _prepare(scene)


@persistent
def _before_undo(*_: object) -> None:
    """Undo deletes a group that was made since its last step, and may leave a scene pointing at it."""
    for scene in bpy.data.scenes:
        film.remove(scene)


HANDLERS = (
    ("depsgraph_update_post", _on_update),
    *((name, _prepare_all) for name in ("load_post", "save_pre", "render_init", "undo_post", "redo_post")),
    *((name, _before_undo) for name in ("undo_pre", "redo_pre")),
)

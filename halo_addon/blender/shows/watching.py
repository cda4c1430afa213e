"""The handlers that keep each show in step with its keys and its music."""

from bpy.app.handlers import persistent
from bpy.types import Object, Scene

from .. import properties
from ..context import current_context, is_paused, paused
from ..nodes import shading
from . import handle as handles
from . import timeline

_OF_CUES = ("ACTION", "OBJECT", "COLLECTION")


@persistent
def _before_frame(scene: Scene, *_: object) -> None:
    """Edits are taken up before Blender evaluates them, so that what follows from them shows at once."""
    layer = current_context().view_layer
    if is_paused() or not (layer and timeline.any_in_file()):
        return
    are_cues_edited = not layer.depsgraph or any(map(layer.depsgraph.id_type_updated, _OF_CUES))
    if are_cues_edited or layer.depsgraph.id_type_updated("SCENE"):
        for handle in [obj for obj in scene.objects if handles.is_handle(obj) and not obj.library]:
            _keep_in_step(handle, scene, are_cues_edited)


@persistent
def _before_update(scene: Scene, *_: object) -> None:
    """Blender's own editors change the active object's material, so that must be no other shell's."""
    layer = current_context().view_layer
    active = layer.objects.active if layer and not is_paused() else None
    if active and properties.kind_of(active) and shading.SHARED in (shading.material_of(active) or ()):
        from ..particles import own_material

        own_material.make_own(active)
    _before_frame(scene)


def _keep_in_step(handle: Object, scene: Scene, are_cues_edited: bool) -> None:
    from . import editing, music

    with paused():
        if are_cues_edited:
            editing.sync(handle)
        if handle.get(music.SOUND) and music.follow(handle, scene):
            editing.sync(handle)


@persistent
def _after_load(*_: object) -> None:
    """A show is saved without its points, and Blender tells no handler of a file's first evaluation."""
    if timeline.any_in_file():
        current_context().view_layer.update()
        current_context().scene.update_tag()


HANDLERS = (("frame_change_pre", _before_frame), ("depsgraph_update_pre", _before_update), ("load_post", _after_load))
register, unregister = handles.register, handles.unregister

"""Draws effects over Solid, Wireframe and Material Preview with the engine's code. The scene's depth hides them."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, SpaceView3D

from ..blender.context import current_context
from . import boxes

if TYPE_CHECKING:
    from ..engine.particles import Particles

BLUR = 0.3  # pixels. Dots this sharp fill half as many pixels as those of a render

_handle: list[object] = []
# Until the next update, for each depsgraph's address: the effect, the object that places it, and its particles.
_read: dict[int, list[tuple[Object, Object, "Particles"]]] = {}


def _boxed_particles(depsgraph: Depsgraph) -> list[tuple[Object, Object, "Particles"]]:
    from ..engine import particles

    found, read_once = [], {}
    for instance in depsgraph.object_instances:
        obj: Any = instance.object
        if obj.display_type == "BOUNDS" and boxes.is_boxed(obj.original) and (effect := particles.effect_of(obj)):
            owner: Any = instance.parent if instance.is_instance else obj
            if (shared := (obj.original, obj.data.as_pointer())) not in read_once:
                read_once[shared] = particles.read(obj, effect, instance.matrix_world)
            if each := read_once[shared]:
                found.append((obj.original, owner.original, each._replace(to_world=instance.matrix_world.copy())))
    return found


def _shown(space: SpaceView3D, depsgraph: Depsgraph) -> list["Particles"]:
    if depsgraph.as_pointer() not in _read:
        _read[depsgraph.as_pointer()] = _boxed_particles(depsgraph)
    return [
        each
        for obj, owner, each in _read[depsgraph.as_pointer()]
        if owner.evaluated_get(depsgraph).visible_in_viewport_get(space)
        and (space.shading.type != "MATERIAL" or boxes.is_unseen(obj))
    ]


def _draw() -> None:
    context = current_context()
    space = context.space_data
    if not boxes.State.objects or context.window_manager.is_interface_locked:
        return
    if space.shading.type == "RENDERED" and context.scene.render.engine != "BLENDER_WORKBENCH":
        return
    from ..engine import contents, frame, view
    from ..engine.shaders import gpu

    shown = contents.Contents(dict(enumerate(_shown(space, context.view_layer.depsgraph))), [], [])
    seen = view.of_viewport(context, "Standard")._replace(blur=BLUR)  # overlays get no view transform
    gpu.state.blend_set("ADDITIVE_PREMULT")
    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.depth_mask_set(False)
    try:
        frame.draw_effects(shown, seen)
    finally:
        gpu.state.blend_set("NONE")
        gpu.state.depth_test_set("NONE")


@persistent
def _forget(*_: object) -> None:
    _read.clear()


HANDLERS = tuple(
    (name, _forget) for name in ("depsgraph_update_post", "frame_change_post", "load_pre", "undo_pre", "redo_pre")
)


def register() -> None:
    _handle.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handle.pop(), "WINDOW")
    _forget()

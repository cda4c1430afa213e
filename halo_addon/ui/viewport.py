"""Draws effects over Solid, Wireframe and Material Preview with the engine's code. The scene's depth hides them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, SpaceView3D

from ..blender import runtime
from ..blender.context import current_context
from ..effects.features import HITS
from ..ripple.viewport import lit_ripples
from . import boxes

if TYPE_CHECKING:
    from ..engine.particles import Particles

BLUR = 0.3  # pixels. Dots this sharp fill half as many pixels as those of a render

_handle: list[object] = []
_read: dict[object, list[Any]] = {}  # what each finder found in each depsgraph, until the next update


def _boxed_particles(depsgraph: Depsgraph) -> list[tuple[Object, Object, "Particles"]]:
    """Each after the object that places it, and its effect."""
    from ..engine import particles

    found, read_once = [], {}
    for instance in depsgraph.object_instances:
        obj: Any = instance.object
        if obj.display_type == "BOUNDS" and boxes.is_boxed(obj.original) and (effect := particles.effect_of(obj)):
            owner: Any = instance.parent if instance.is_instance else obj
            if (shared := (obj.original, obj.data.as_pointer())) not in read_once:
                read_once[shared] = particles.read(obj, effect, instance.matrix_world)
            if each := read_once[shared]:
                found.append((owner.original, obj.original, each._replace(to_world=instance.matrix_world.copy())))
    return found


def _visible(find: Callable[[Depsgraph], list[Any]], space: SpaceView3D, depsgraph: Depsgraph) -> list[Any]:
    if (key := (find, depsgraph.as_pointer())) not in _read:
        _read[key] = find(depsgraph)
    return [row for row in _read[key] if row[0].evaluated_get(depsgraph).visible_in_viewport_get(space)]


def _draw() -> None:
    context = current_context()
    if context.window_manager.is_interface_locked:
        return
    space, depsgraph = context.space_data, context.view_layer.depsgraph
    shading, dots, rings = space.shading.type, [], []
    if boxes.State.objects and (shading != "RENDERED" or context.scene.render.engine == "BLENDER_WORKBENCH"):
        boxed = _visible(_boxed_particles, space, depsgraph)
        dots = [each for _, obj, each in boxed if shading != "MATERIAL" or boxes.is_unseen(obj)]
    if shading in ("SOLID", "WIREFRAME") and any(live.effect.can(HITS) for live in runtime.known()):
        rings = [each for _, each in _visible(lit_ripples, space, depsgraph)]
    if not (dots or rings):
        return
    from ..engine import contents, frame, ripples, view
    from ..engine.shaders import gpu

    shown = contents.Contents(dict(enumerate(dots)), [], [])
    seen = view.of_viewport(context, "Standard")  # overlays get no view transform
    gpu.state.blend_set("ADDITIVE_PREMULT")
    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.depth_mask_set(False)
    try:
        ripples.draw(rings, seen, 1, None)
        frame.draw_effects(shown, seen._replace(blur=BLUR))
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

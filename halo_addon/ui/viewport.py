"""Draws effects over Solid, Wireframe and Material Preview with the engine's code. The scene's depth hides them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, SpaceView3D

from ..blender import properties, runtime
from ..blender.context import current_context
from ..effects.features import HITS
from . import boxes

if TYPE_CHECKING:
    from ..engine.contents import Found

BLUR = 0.3  # pixels. Dots this sharp fill half as many pixels as those of a render

_handle: list[object] = []
_read: dict[object, list["Found"]] = {}  # for each depsgraph and each choice of objects, until the next update


def _is_boxed(obj: Any, _owner: Object) -> bool:
    return obj.display_type == "BOUNDS" and boxes.is_boxed(obj.original)


def _is_unseen(obj: Any, owner: Object) -> bool:
    return _is_boxed(obj, owner) and boxes.is_unseen(obj.original)


def _ripples(obj: Object, _owner: Object) -> bool:
    return obj.type == "MESH" and obj.mode != "EDIT" and properties.can(obj, HITS)


def _visible(is_wanted: Callable[[Object, Object], bool], space: SpaceView3D, depsgraph: Depsgraph) -> list["Found"]:
    from ..engine import contents

    if (key := (is_wanted, depsgraph.as_pointer())) not in _read:
        _read[key] = list(contents.instances(depsgraph, is_wanted))
    return [each for each in _read[key] if each.owner.evaluated_get(depsgraph).visible_in_viewport_get(space)]


def _draw() -> None:
    context = current_context()
    if context.window_manager.is_interface_locked:
        return
    space, depsgraph = context.space_data, context.view_layer.depsgraph
    shading, found = space.shading.type, []
    if boxes.State.objects and (shading != "RENDERED" or context.scene.render.engine == "BLENDER_WORKBENCH"):
        found += _visible(_is_unseen if shading == "MATERIAL" else _is_boxed, space, depsgraph)
    if shading in ("SOLID", "WIREFRAME") and any(live.effect.can(HITS) for live in runtime.known()):
        found += _visible(_ripples, space, depsgraph)  # these modes draw no materials
    if not found:
        return
    from ..engine import contents, frame, ripples, view
    from ..engine.shaders import gpu

    shown = contents.gathered(found)
    seen = view.of_viewport(context, "Standard")  # overlays get no view transform
    gpu.state.blend_set("ADDITIVE_PREMULT")
    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.depth_mask_set(False)
    try:
        ripples.draw(shown.ripples, seen, 1, None)
        frame.draw_effects(shown._replace(ripples=[]), seen._replace(blur=BLUR))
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

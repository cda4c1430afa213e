"""Shows ripples in Solid and Wireframe mode, which draw no materials."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object

from ..blender import properties, runtime
from ..blender.context import current_context
from ..effects.features import HITS

if TYPE_CHECKING:
    from .gpu.ripple import Ripple

_handle: list[object] = []
# Until the next update, for each depsgraph's address: every ripple that has light, and the object that places it.
_read: dict[int, list[tuple[Object, "Ripple"]]] = {}


def _lit_ripples(depsgraph: Depsgraph) -> list[tuple[Object, "Ripple"]]:
    from .gpu import ripple

    found = []
    for instance in depsgraph.object_instances:
        obj: Any = instance.object
        if obj.type == "MESH" and obj.mode != "EDIT" and properties.can(obj, HITS) and obj.data.polygons:
            owner: Any = instance.parent if instance.is_instance else obj
            if instance.show_self and isinstance(each := ripple.read(instance), ripple.Ripple):
                found.append((owner.original, each))
    return found


def _draw() -> None:
    context = current_context()
    space, depsgraph = context.space_data, context.view_layer.depsgraph
    if space.shading.type not in ("SOLID", "WIREFRAME") or context.window_manager.is_interface_locked:
        return
    if not any(live.effect.can(HITS) for live in runtime.known()):
        return
    from ..engine import view
    from ..engine.shaders import gpu
    from .gpu import passes

    if depsgraph.as_pointer() not in _read:
        _read[depsgraph.as_pointer()] = _lit_ripples(depsgraph)
    found = _read[depsgraph.as_pointer()]
    shown = [each for owner, each in found if owner.evaluated_get(depsgraph).visible_in_viewport_get(space)]
    gpu.state.blend_set("ADDITIVE_PREMULT")
    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.depth_mask_set(False)
    try:
        passes.draw(shown, view.of_viewport(context, "Standard"), 1, None)  # overlays get no view transform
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

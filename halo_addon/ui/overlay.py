"""Lines in the viewport: hover zones while the Play tool is active, and in Solid mode the rings of light."""

import math
from typing import Any

import bpy
from mathutils import Matrix

from ..blender import runtime
from ..blender.context import current_context
from . import boxes, play
from .context import Context

FAINT, HOVERED = (1, 1, 1, 0.16), (1, 0.75, 0.3, 0.6)
_CIRCLE = [(math.cos(step * math.tau / 48), math.sin(step * math.tau / 48), 0.0) for step in range(49)]
_GREAT_CIRCLES = [Matrix.Identity(4), *(Matrix.Rotation(math.pi / 2, 4, axis) for axis in "XY")]

_handle: list[Any] = []


def _circles(context: Context) -> list[tuple[Any, tuple[float, ...]]]:
    space, found = context.space_data, []
    depsgraph: Any = context.view_layer.depsgraph
    if play.session and play.is_active(context.workspace):
        for zone in play.session.zones(depsgraph).all:
            if zone.mesh is None and zone.halo.visible_get(viewport=space):
                color = HOVERED if zone.halo == play.session.hovered else FAINT
                found += [(zone.to_world @ turn, color) for turn in _GREAT_CIRCLES]
    if space.shading.type in ("SOLID", "WIREFRAME"):  # which draw no materials
        for live in runtime.known():
            if live.obj.mode != "EDIT" and not boxes.is_boxed(live.obj) and live.obj.visible_get(viewport=space):
                found += live.circles(live.obj.evaluated_get(depsgraph))
    return found


def _draw() -> None:
    context = current_context()
    if not (runtime.known() and context.space_data.overlay.show_overlays and (circles := _circles(context))):
        return
    import gpu
    from gpu_extras.batch import batch_for_shader

    graphics: Any = gpu
    shader = graphics.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    batch = batch_for_shader(shader, "LINE_STRIP", {"pos": _CIRCLE})
    graphics.state.blend_set("ALPHA")
    shader.uniform_float("viewportSize", graphics.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", 2 * context.preferences.system.ui_scale)
    for matrix, color in circles:
        with graphics.matrix.push_pop():
            graphics.matrix.multiply_matrix(matrix)
            shader.uniform_float("color", color)
            batch.draw(shader)
    graphics.state.blend_set("NONE")


def register() -> None:
    _handle.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handle.pop(), "WINDOW")

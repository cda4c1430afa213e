"""Handles in the viewport, for a halo's radii and a burst's size."""

from itertools import zip_longest
from typing import Any

import bpy
from bpy.types import Event, Object
from bpy_extras import view3d_utils
from mathutils import Matrix, Vector
from mathutils.geometry import intersect_line_line

from ..blender import properties
from .base import EffectOperator
from .context import Context

COLORS = ((1.0, 0.7, 0.2), (0.3, 0.7, 1.0))  # of an effect's first and second handle


def _handles(obj: Object) -> dict[str, float]:
    effect = properties.effect_of(obj)
    return dict(effect.handles) if effect else {}


class HALO_FX_OT_drag_handle(EffectOperator):
    """Drag to resize the effect"""

    bl_idname = "halo_fx.drag_handle"
    bl_label = "Resize Effect"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    setting: bpy.props.StringProperty(options={"HIDDEN"})

    def _pointed_value(self, context: Context, event: Event) -> float | None:
        at, to_local = (event.mouse_region_x, event.mouse_region_y), context.object.matrix_world.inverted_safe()
        origin = view3d_utils.region_2d_to_origin_3d(context.region, context.region_data, at)
        ahead = origin + view3d_utils.region_2d_to_vector_3d(context.region, context.region_data, at) * 100
        nearest = intersect_line_line(Vector(), Vector((1, 0, 0)), to_local @ origin, to_local @ ahead)
        return nearest[0].x / _handles(context.object)[self.setting] if nearest else None

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self._before = getattr(properties.settings_of(context.object), self.setting)
        self._grabbed = self._pointed_value(context, event) or self._before
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[Any]:
        settings = properties.settings_of(context.object)
        if event.type in ("ESC", "RIGHTMOUSE"):
            setattr(settings, self.setting, self._before)
            return {"CANCELLED"}
        if (event.type, event.value) == ("LEFTMOUSE", "RELEASE"):
            if context.scene.tool_settings.use_keyframe_insert_auto:
                settings.keyframe_insert(self.setting)
            return {"FINISHED"}
        if event.type == "MOUSEMOVE" and (value := self._pointed_value(context, event)) is not None:
            setattr(settings, self.setting, self._before + value - self._grabbed)
        return {"RUNNING_MODAL"}


class HALO_FX_GGT_handles(bpy.types.GizmoGroup):
    bl_label = "Halo FX Handles"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Context) -> bool:  # pyright: ignore[reportIncompatibleMethodOverride]
        return not HALO_FX_OT_drag_handle.why_not(context) and context.object.select_get()

    def setup(self, context: object) -> None:
        for color in COLORS:
            handle: Any = self.gizmos.new("GIZMO_GT_move_3d")
            handle.draw_options, handle.scale_basis = {"FILL", "ALIGN_VIEW"}, 0.09
            handle.color, handle.alpha, handle.color_highlight, handle.alpha_highlight = color, 0.9, (1, 1, 1), 1

    def draw_prepare(self, context: Context) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        obj = context.object
        for handle, found in zip_longest(self.gizmos, _handles(obj).items()):
            handle.hide = found is None
            if found:
                name, share = found
                along = getattr(properties.settings_of(obj), name) * share
                handle.matrix_basis = Matrix.Translation(obj.matrix_world @ Vector((along, 0, 0)))

    def refresh(self, context: Context) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        for handle, name in zip(self.gizmos, _handles(context.object), strict=False):
            handle.target_set_operator(HALO_FX_OT_drag_handle.bl_idname).setting = name


classes = (HALO_FX_OT_drag_handle, HALO_FX_GGT_handles)

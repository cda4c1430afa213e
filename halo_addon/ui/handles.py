"""Handles in the viewport, for a halo's radii and a burst's size."""

from typing import Any

import bpy
from bpy_extras import view3d_utils
from mathutils import Matrix, Vector
from mathutils.geometry import intersect_line_line

from ..blender import properties
from .base import EffectOperator

# Setting: (how far along the object's X axis its handle sits for each unit, colour)
HANDLES = {
    "inner_radius": (1.0, (1.0, 0.7, 0.2)),
    "outer_radius": (1.0, (0.3, 0.7, 1.0)),
    "size": (0.5, (1.0, 0.7, 0.2)),
}


class HALO_FX_OT_drag_handle(EffectOperator):
    """Drag to resize the effect"""

    bl_idname = "halo_fx.drag_handle"
    bl_label = "Resize Effect"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    setting: bpy.props.StringProperty(options={"HIDDEN"})

    def _pointed_value(self, context: Any, event: Any) -> float | None:
        at, to_local = (event.mouse_region_x, event.mouse_region_y), context.object.matrix_world.inverted_safe()
        origin = view3d_utils.region_2d_to_origin_3d(context.region, context.region_data, at)
        ahead = origin + view3d_utils.region_2d_to_vector_3d(context.region, context.region_data, at) * 100
        nearest = intersect_line_line(Vector(), Vector((1, 0, 0)), to_local @ origin, to_local @ ahead)
        return nearest[0].x / HANDLES[self.setting][0] if nearest else None

    def invoke(self, context: Any, event: Any) -> set[Any]:
        self._before = getattr(properties.settings_of(context.object), self.setting)
        self._grabbed = self._pointed_value(context, event) or self._before
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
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
    def poll(cls, context: Any) -> bool:
        return not HALO_FX_OT_drag_handle.why_not(context) and context.object.select_get()

    def setup(self, context: Any) -> None:
        for name, (_, color) in HANDLES.items():
            handle: Any = self.gizmos.new("GIZMO_GT_move_3d")
            handle.draw_options, handle.scale_basis = {"FILL", "ALIGN_VIEW"}, 0.09
            handle.color, handle.alpha, handle.color_highlight, handle.alpha_highlight = color, 0.9, (1, 1, 1), 1
            handle.target_set_operator(HALO_FX_OT_drag_handle.bl_idname).setting = name

    def draw_prepare(self, context: Any) -> None:
        obj = context.object
        for handle, (name, (share, _)) in zip(self.gizmos, HANDLES.items(), strict=True):
            value = getattr(properties.settings_of(obj), name, None)
            handle.hide = value is None
            handle.matrix_basis = Matrix.Translation(obj.matrix_world @ Vector(((value or 0) * share, 0, 0)))


classes = (HALO_FX_OT_drag_handle, HALO_FX_GGT_handles)

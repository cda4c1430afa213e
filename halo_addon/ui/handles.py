"""An effect's size: a handle in the viewport, and a property for the panel."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Event, Object
from bpy_extras import view3d_utils
from mathutils import Matrix, Vector
from mathutils.geometry import intersect_line_line

from ..blender import properties
from ..blender.authoring import sizing
from ..blender.authoring.sizing import SIZE
from ..core.errors import HaloError
from .base import EffectOperator
from .context import Context

COLOR = (1.0, 0.7, 0.2)


def _outward(obj: Object) -> Vector:
    return (obj.matrix_world.to_3x3() @ Vector((1, 0, 0))).normalized()


class HALO_FX_OT_drag_handle(EffectOperator):
    """Drag to resize the effect. It keeps its look"""

    bl_idname = "halo_fx.drag_handle"
    bl_label = "Resize Effect"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    def _pointed_size(self, context: Context, event: Event) -> float | None:
        at, middle = (event.mouse_region_x, event.mouse_region_y), context.object.matrix_world.translation
        origin = view3d_utils.region_2d_to_origin_3d(context.region, context.region_data, at)
        ahead = origin + view3d_utils.region_2d_to_vector_3d(context.region, context.region_data, at) * 100
        nearest = intersect_line_line(middle, middle + _outward(context.object), origin, ahead)
        return 2 * (nearest[0] - middle).dot(_outward(context.object)) if nearest else None

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self._before, self._changed = sizing.size_of(context.object), []
        if not self._before:
            return {"CANCELLED"}
        self._grabbed = self._pointed_size(context, event) or self._before
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[Any]:
        obj = context.object
        if event.type in ("ESC", "RIGHTMOUSE"):
            _resize(obj, self._before)
            return {"CANCELLED"}
        if (event.type, event.value) == ("LEFTMOUSE", "RELEASE"):
            for path in self._changed if context.scene.tool_settings.use_keyframe_insert_auto else ():
                with suppress(TypeError):  # some of a ripple's lengths take no keys
                    obj.keyframe_insert(path)
            return {"FINISHED"}
        if event.type == "MOUSEMOVE" and (size := self._pointed_size(context, event)) is not None:
            self._changed = _resize(obj, max(self._before + size - self._grabbed, self._before / 100))
        return {"RUNNING_MODAL"}


def _resize(obj: Object, size: float) -> list[str]:
    with suppress(HaloError):  # it has no size, or would pass the limit
        return sizing.resize(obj, size)
    return []


class HALO_FX_GGT_handles(bpy.types.GizmoGroup):
    bl_label = "Halo FX Size"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Context) -> bool:  # pyright: ignore[reportIncompatibleMethodOverride]
        return not HALO_FX_OT_drag_handle.why_not(context) and context.object.select_get()

    def setup(self, context: object) -> None:
        handle: Any = self.gizmos.new("GIZMO_GT_move_3d")
        handle.draw_options, handle.scale_basis = {"FILL", "ALIGN_VIEW"}, 0.09
        handle.color, handle.alpha, handle.color_highlight, handle.alpha_highlight = COLOR, 0.9, (1, 1, 1), 1
        handle.target_set_operator(HALO_FX_OT_drag_handle.bl_idname)

    def draw_prepare(self, context: Context) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        obj = context.object
        edge = obj.matrix_world.translation + _outward(obj) * sizing.size_of(obj) / 2
        self.gizmos[0].matrix_basis = Matrix.Translation(edge)


classes = (HALO_FX_OT_drag_handle, HALO_FX_GGT_handles)


def _get_size(obj: Object) -> float:
    return sizing.size_of(obj) if properties.effect_of(obj) else 0.0


def _set_size(obj: Object, size: float) -> None:
    _resize(obj, size)


def register() -> None:
    bpy.types.Object.halo_fx_size = bpy.props.FloatProperty(  # pyright: ignore
        name=SIZE.label, description=SIZE.tip, min=SIZE.low, max=SIZE.high, subtype="DISTANCE", options=set(),
        get=_get_size, set=_set_size,
    )  # fmt: skip


def unregister() -> None:
    del bpy.types.Object.halo_fx_size  # pyright: ignore

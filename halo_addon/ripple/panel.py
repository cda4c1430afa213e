"""A ripple's list of hits, and the operators that fill it."""

from typing import Any

import bpy
from bpy.types import UILayout
from mathutils import Vector

from .. import api
from ..blender import properties
from ..effects import features
from ..ui.base import EffectOperator
from ..ui.context import Context
from ..ui.panels import Sidebar


class RippleOperator(EffectOperator):
    needs, needs_what = features.HITS, "a rippling object"


class ChosenHitOperator(RippleOperator):
    @classmethod
    def why_not(cls, context: Context) -> str:
        if reason := super().why_not(context):
            return reason
        settings = properties.settings_of(context.object)
        return "" if 0 <= settings.active_hit < len(settings.hits) else "Choose a hit in the list"


class HALO_FX_OT_hit_add(RippleOperator):
    """Add a hit at this frame, on the spot nearest to the 3D cursor"""

    bl_idname = "halo_fx.hit_add"
    bl_label = "Add Hit"

    def run(self, context: Context) -> None:
        obj = context.object
        api.settings(obj).active_hit = api.hit(obj, nearest_on_surface(context, context.scene.cursor.location))


class HALO_FX_OT_hit_move(ChosenHitOperator):
    """Move the hit to the spot that is now nearest to the 3D cursor"""

    bl_idname = "halo_fx.hit_move"
    bl_label = "Move Hit to Cursor"

    def run(self, context: Context) -> None:
        obj, scene = context.object, context.scene
        api.move_hit(
            obj, api.settings(obj).active_hit, nearest_on_surface(context, scene.cursor.location), scene.frame_current
        )


class HALO_FX_OT_hit_delete(ChosenHitOperator):
    """Delete the hit"""

    bl_idname = "halo_fx.hit_delete"
    bl_label = "Delete Hit"

    def run(self, context: Context) -> None:
        settings = api.settings(context.object)
        api.delete_hit(context.object, settings.active_hit)
        settings.active_hit = min(settings.active_hit, len(settings.hits) - 1)


class HALO_FX_OT_hits_clear(RippleOperator):
    """Delete every hit"""

    bl_idname = "halo_fx.hits_clear"
    bl_label = "Delete All Hits"

    def run(self, context: Context) -> None:
        api.hits(context.object).clear()
        context.object.update_tag()


class HALO_FX_OT_rain(RippleOperator):
    """Scatter hits over the surface at the Rain rate, in place of any earlier rain"""

    bl_idname = "halo_fx.rain"
    bl_label = "Make Rain"

    @classmethod
    def why_not(cls, context: Context) -> str:
        return super().why_not(context) or ("" if api.settings(context.object).rain else "Set Rain above 0 first")

    def run(self, context: Context) -> None:
        self.report({"INFO"}, f"Made {api.rain(context.object)} hits")


class HALO_FX_OT_impacts(RippleOperator):
    """Add a hit wherever one of the other selected objects strikes this one during the scene's frames"""

    bl_idname = "halo_fx.impacts"
    bl_label = "Hits from Selected"
    needs_others = "Select the objects that strike, and then this one"

    def run(self, context: Context) -> None:
        self.report({"INFO"}, f"Found {api.impacts(context.object, context.selected_objects)} impacts")


def nearest_on_surface(context: Context, point: Vector) -> Vector:
    evaluated = context.object.evaluated_get(context.evaluated_depsgraph_get())
    found, local, _, _ = evaluated.closest_point_on_mesh(evaluated.matrix_world.inverted_safe() @ point)
    return evaluated.matrix_world @ local if found else point


class HALO_FX_UL_hits(bpy.types.UIList):
    def draw_item(  # pyright: ignore[reportIncompatibleMethodOverride]
        self, context: Context, layout: UILayout, data: object, item: Any, icon: int, owner: object, name: str
    ) -> None:
        row = layout.row()
        row.label(text=item.name or "Hit", icon="KEYFRAME_HLT")
        row.prop(item, "frame", text="", emboss=False)


class HALO_FX_PT_hits(Sidebar):
    bl_label = "Hits"
    bl_parent_id = "HALO_FX_PT_effect"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return properties.can(context.object, features.HITS)

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings, row = properties.settings_of(context.object), layout.row()
        row.template_list(HALO_FX_UL_hits.__name__, "", settings, "hits", settings, "active_hit", rows=4)
        buttons = row.column(align=True)
        for name, icon in (
            ("hit_add", "ADD"),
            ("hit_delete", "REMOVE"),
            ("hit_move", "CURSOR"),
            ("hits_clear", "TRASH"),
        ):
            buttons.operator(f"halo_fx.{name}", text="", icon=icon)
        if 0 <= settings.active_hit < len(settings.hits):
            column = layout.column()
            column.use_property_split, column.use_property_decorate = True, False
            for name in ("frame", "strength", "scale", "place"):
                column.prop(settings.hits[settings.active_hit], name)
        column = layout.column(align=True)
        column.operator("halo_fx.impacts", icon="PHYSICS")
        column.operator("halo_fx.rain", icon="MOD_FLUIDSIM")


classes = (
    HALO_FX_OT_hit_add,
    HALO_FX_OT_hit_move,
    HALO_FX_OT_hit_delete,
    HALO_FX_OT_hits_clear,
    HALO_FX_OT_rain,
    HALO_FX_OT_impacts,
    HALO_FX_UL_hits,
    HALO_FX_PT_hits,
)

"""The list of an effect's force fields."""

from typing import Any

import bpy
from bpy.types import PropertyGroup, UILayout

from ..blender import field_lists
from ..core.settings import Link
from ..effects import features
from .base import EffectOperator, select_only
from .context import Context

REACH, PUSH = 0.6, 0.15  # of a new field, as shares of the effect's size
_KINDS = [(kind, kind.title(), "", f"FORCE_{kind}", number) for number, kind in enumerate(field_lists.KINDS)]


class FieldOperator(EffectOperator):
    needs, needs_what = features.PARTICLES, "an effect with particles"


class HALO_FX_OT_add_field(FieldOperator):
    """Add a force field at the 3D cursor, which pushes this effect's particles"""

    bl_idname = "halo_fx.add_field"
    bl_label = "New Field"

    kind: bpy.props.EnumProperty(name="Kind", items=_KINDS)

    def run(self, context: Context) -> None:
        from ..blender.authoring import sizing

        effect, kind = context.object, self.kind
        listed, size = field_lists.entries(effect), sizing.size_of(effect)
        bpy.ops.object.effector_add(type=kind)
        added: Any = context.object
        added.field.use_max_distance, added.field.distance_max = kind != "TURBULENCE", REACH * size
        added.field.strength = 1 if kind == "VORTEX" else PUSH * size / (4 if kind == "TURBULENCE" else 1)
        added.field.size = size / 10
        field_lists.relist(effect, [*listed, added])
        select_only(context, [added])


class HALO_FX_OT_use_fields(FieldOperator):
    """Have the other selected objects, which are force fields, push this effect's particles"""

    bl_idname = "halo_fx.use_fields"
    bl_label = "Use Selected"
    needs_others = "Select the force fields, and then the effect"

    def run(self, context: Context) -> None:
        others = [obj for obj in context.selected_objects if obj != context.object]
        field_lists.relist(context.object, [*field_lists.entries(context.object), *others])


class HALO_FX_OT_drop_field(FieldOperator):
    """Stop this field from pushing the effect. It stays in the scene"""

    bl_idname = "halo_fx.drop_field"
    bl_label = "Drop Field"
    bl_options = {"UNDO", "INTERNAL"}

    index: bpy.props.IntProperty(options={"HIDDEN"})

    def run(self, context: Context) -> None:
        listed = field_lists.entries(context.object)
        field_lists.relist(context.object, listed[: self.index] + listed[self.index + 1 :])


def draw(layout: UILayout, group: PropertyGroup, link: Link) -> None:
    layout.prop(group, link.name)
    effect: Any = group.id_data
    for index, each in enumerate(field_lists.entries(effect)):
        row, field = layout.row(align=True), getattr(each, "field", None)
        row.use_property_split = False
        is_known = field and field.type in field_lists.KINDS
        icon: Any = f"FORCE_{field.type}" if field and is_known else "ERROR" if field else "OUTLINER_COLLECTION"
        row.label(text=each.name, icon=icon)
        if field:
            row.prop(field, "strength", text="")
        row.operator(HALO_FX_OT_drop_field.bl_idname, text="", icon="X").index = index
    row = layout.row(align=True)
    row.operator_menu_enum(HALO_FX_OT_add_field.bl_idname, "kind", icon="ADD")
    row.operator(HALO_FX_OT_use_fields.bl_idname, icon="RESTRICT_SELECT_OFF")


classes = (HALO_FX_OT_add_field, HALO_FX_OT_use_fields, HALO_FX_OT_drop_field)

"""The rows of a shape, and of the list of shapes to morph to."""

from typing import Any

import bpy
from bpy.types import PropertyGroup, UILayout

from .. import api
from ..blender import properties
from ..blender.stores import store_of
from ..core.settings import find
from ..core.shape_settings import Shape
from ..effects import shapes
from .base import ChoosesPicture, EffectOperator
from .context import Context

OWN = -1  # in place of an index in `morph_to`: the effect's own shape


def _draw_source(layout: Any, shape: Any, index: int) -> None:
    if shape.source == "PICTURE":
        row = layout.row(align=True)
        row.prop(shape, "picture")
        row.operator(HALO_FX_OT_open_shape.bl_idname, text="", icon="FILEBROWSER").index = index
    else:
        layout.prop(shape, shape.source.lower())
    if shape.source == "TEXT":
        layout.template_ID(shape, "font", open="font.open", text="Font")


def draw_shape(layout: UILayout, group: PropertyGroup, link: Shape) -> None:
    column, shape = layout.column(), getattr(group, link.name)
    column.use_property_decorate = False
    row = column.row(align=True)
    row.prop(shape, "source", text=link.label)
    if shape.source != "PICTURE":
        row.operator(HALO_FX_OT_open_shape.bl_idname, text="", icon="FILEBROWSER").index = OWN
    _draw_source(column, shape, OWN)
    layout.separator()


def draw_shapes(layout: UILayout, group: PropertyGroup, link: Shape) -> None:
    for index, shape in enumerate(getattr(group, link.name)):
        column = layout.box().column()
        column.use_property_decorate = False
        row: Any = column.row(align=True)
        row.prop(shape, "source", text=f"Shape {index + 1}")
        for action, icon in (("UP", "TRIA_UP"), ("REMOVE", "X"))[not index :]:
            button = row.operator(HALO_FX_OT_edit_shapes.bl_idname, text="", icon=icon)
            button.action, button.index = action, index
        _draw_source(column, shape, index)
        for option in link.options:
            column.prop(shape, option.name)
    row = layout.row(align=True)
    row.operator(HALO_FX_OT_edit_shapes.bl_idname, text="Add Shape", icon="ADD").action = "ADD"
    row.operator(HALO_FX_OT_open_shape.bl_idname, text="Picture", icon="FILEBROWSER").index = len(
        getattr(group, link.name)
    )
    layout.separator()


def _listed(context: Context) -> list[dict[str, Any]]:
    link: Any = find(shapes.MORPH.settings, "morph_to")
    return store_of(link).read(properties.settings_of(context.object))


class HALO_FX_OT_edit_shapes(EffectOperator):
    """Add, move or remove a shape to morph to. A new one is the other selected object, or else a text"""

    bl_idname = "halo_fx.edit_shapes"
    bl_label = "Edit Shapes"
    bl_options = {"UNDO", "INTERNAL"}
    needs, needs_what = shapes.MORPH, "a halo, a sea or a form"

    action: bpy.props.EnumProperty(items=[(name, name.title(), "") for name in ("ADD", "UP", "REMOVE")])
    index: bpy.props.IntProperty(min=0)

    def run(self, context: Context) -> None:
        listed, at = _listed(context), self.index
        if self.action == "ADD":
            others = [obj for obj in context.selected_objects if obj != context.object]
            listed += others or [{"text": "Halo FX"}]
        else:
            listed[at : at + 1], moved = [], listed[at : at + 1]
            listed[max(at - 1, 0) : max(at - 1, 0)] = moved if self.action == "UP" else []
        api.change(context.object, morph_to=listed)


class HALO_FX_OT_open_shape(ChoosesPicture, EffectOperator):
    """Choose a picture or an SVG file as the shape"""

    bl_idname = "halo_fx.open_shape"
    bl_label = "Open Picture"
    bl_options = {"UNDO", "INTERNAL"}

    index: bpy.props.IntProperty(default=OWN, options={"HIDDEN"})

    def run(self, context: Context) -> None:
        chosen = {"picture": self.filepath}
        if self.index == OWN:
            api.change(context.object, shape=chosen)
            return
        listed = _listed(context)
        for old in listed[self.index : self.index + 1]:
            chosen |= {option.name: old[option.name] for option in shapes.TARGET_OPTIONS}
        listed[self.index : self.index + 1] = [chosen]
        api.change(context.object, morph_to=listed)


classes = (HALO_FX_OT_edit_shapes, HALO_FX_OT_open_shape)

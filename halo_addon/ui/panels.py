"""The sidebar. Its rows come from the declarations of the settings."""

import textwrap
from typing import TYPE_CHECKING, Any, Literal

import bpy
from bpy.types import UILayout

from ..blender import properties, runtime
from ..blender.nodes import shading
from ..core.effect import load
from ..core.settings import Gradient, Link, Section
from ..effects import features
from .context import Context


class Panel(bpy.types.Panel):
    if TYPE_CHECKING:  # Blender's callbacks, with our type of context

        @classmethod
        def poll(cls, context: Context) -> bool: ...  # pyright: ignore[reportIncompatibleMethodOverride]
        def draw(self, context: Context) -> None: ...  # pyright: ignore[reportIncompatibleMethodOverride]


class Sidebar(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Halo FX"


def paragraph(layout: UILayout, context: Context, text: str, icon: Literal["ERROR", "INFO", "CHECKMARK"]) -> None:
    column = layout.column(align=True)
    letters = max(int(context.region.width / context.preferences.system.ui_scale / 7) - 8, 16)
    for number, line in enumerate(textwrap.wrap(text, letters)):
        column.label(text=line, icon="BLANK1" if number else icon)


class HALO_FX_PT_effect(Sidebar):
    bl_label = "Effect"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.object is not None and bool(properties.kind_of(context.object))

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        effect = properties.effect_of(context.object)
        if effect is None:
            paragraph(layout, context, "This effect needs a newer Halo FX.", "ERROR")
            return
        row = layout.row(align=True)
        row.label(text=effect.label, icon="PARTICLES")
        row.operator("halo_fx.remove", text="", icon="X")
        layout.prop(context.object, "halo_fx_size")
        if error := runtime.live_of(context.object).error:
            box = layout.box()
            box.alert = True
            paragraph(box, context, error, "ERROR")
            if "Bake to Keys" in error:
                box.operator("halo_fx.bake_keys", icon="KEYINGSET")


class SectionPanel(Sidebar):
    bl_parent_id = HALO_FX_PT_effect.__name__
    section: Section

    @classmethod
    def poll(cls, context: Context) -> bool:
        effect = properties.effect_of(context.object)
        return effect is not None and any(setting.section is cls.section for setting in effect.settings)

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        obj = context.object
        group, column = properties.settings_of(obj), layout.column()
        for setting in runtime.live_of(obj).effect.settings:
            if setting.section is not self.section or not getattr(setting, "stored", True):
                continue
            if isinstance(setting, Gradient):
                if node := shading.ramp_node(obj, setting.name):
                    box = column.column()
                    box.use_property_split = False
                    box.label(text=setting.label)
                    box.template_color_ramp(node, "color_ramp", expand=True)
            elif isinstance(setting, Link):
                load(setting.panel)(column, group, setting)
            else:
                column.prop(group, setting.name)
        if self.section is Section.INTERACTION and properties.can(obj, features.HOVER):
            layout.operator("halo_fx.trigger", icon="OBJECT_DATA")
        elif self.section is Section.MOTION:
            layout.operator("halo_fx.follow_sound", icon="SOUND")


_OPENERS = {"Image": "halo_fx.open_picture", "VectorFont": "font.open"}


def draw_link(layout: UILayout, group: bpy.types.PropertyGroup, link: Link) -> None:
    if link.is_file:
        layout.template_ID(group, link.name, open=_OPENERS[link.data_type], text=link.label)
    else:
        layout.prop(group, link.name)


def _section_panel(section: Section) -> Any:
    options = set() if section is Section.SHAPE else {"DEFAULT_CLOSED"}
    members = {"bl_label": section.value, "section": section, "bl_options": options}
    return type(f"HALO_FX_PT_{section.name.lower()}", (SectionPanel,), members)


classes = (HALO_FX_PT_effect, *map(_section_panel, Section))

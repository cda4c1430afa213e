"""The Light Pass switch, in the sidebar and in the Render properties of Cycles and EEVEE."""

from typing import Any

from bpy.types import UILayout

from .. import api
from ..blender import compat
from ..blender.light_pass import switch
from .base import HaloOperator
from .context import Context
from .panels import Panel, paragraph


class HALO_FX_OT_light_pass(HaloOperator):
    """Have Cycles or EEVEE render the scene, and Halo FX add the light of the effects: faster, and free of noise"""

    bl_idname = "halo_fx.light_pass"
    bl_label = "Light Pass"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        api.light_pass(not switch.is_on(context.scene))


def draw_switch(layout: UILayout, context: Context) -> None:
    is_on = switch.is_on(context.scene)
    layout.operator(HALO_FX_OT_light_pass.bl_idname, icon="CHECKBOX_HLT" if is_on else "CHECKBOX_DEHLT", depress=is_on)
    if is_on and (reason := switch.why_idle(context.scene)):
        paragraph(layout, context, reason, "INFO")


class HALO_FX_PT_light_pass(Panel):
    bl_label = "Halo FX"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "render"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 1000

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.scene.render.engine in ("CYCLES", compat.EEVEE)

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        draw_switch(layout, context)


classes = (HALO_FX_OT_light_pass, HALO_FX_PT_light_pass)

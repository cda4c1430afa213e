"""Add > Halo FX, and removing an effect."""

from itertools import groupby
from typing import Any

import bpy
from bpy.types import Menu, OperatorProperties
from mathutils import Quaternion, Vector

from .. import api
from ..blender import properties, runtime
from ..blender.authoring import library
from ..blender.context import fps_of
from ..blender.shows.handle import is_handle
from ..effects import features
from ..effects.presets import title
from ..ripple.panel import nearest_on_surface
from . import boxes
from .base import EffectOperator, HaloOperator, select_only
from .context import Context


def add_preset(operator: HaloOperator, context: Context, name: str) -> None:
    from ..blender.authoring import create, sizing

    preset, scene = library.load(name), context.scene
    given: dict[str, object] = {"target": context.object} if preset.effect.can(features.HITS) else {}
    if preset.effect.lifespan:
        given[preset.effect.cue] = scene.frame_current
    chosen = context.object if context.object in context.selected_objects else None
    around = sizing.bounds(chosen) if chosen and not preset.effect.can(features.HITS) else None
    if around and preset.stage["takes_object"]:
        given["shape"] = chosen
    obj = create.add(preset, given)
    if chosen and around and "shape" not in given:
        sizing.fit(obj, chosen)
    elif not preset.effect.can(features.HITS):
        obj.location = obj.location if around else scene.cursor.location
    elif not api.hits(obj):  # one to show that it works, on the side that faces the viewer
        view = context.region_data.view_rotation if context.region_data else Quaternion()
        facing = obj.matrix_world.translation + view @ Vector((0, 0, max(obj.dimensions[:])))
        api.hit(
            obj,
            nearest_on_surface(context, facing),
            scene.frame_current - round(0.3 * api.settings(obj).life * fps_of(scene)),
        )
    select_only(context, [obj])
    operator.prepare_scene(context)
    boxes.box_new_effects()
    # An effect that has yet to appear would look like a failure, so go to where it is in full view.
    values = runtime.live_of(obj).reader.read(obj)
    cue = getattr(values, preset.effect.cue)
    poster = round(cue + (preset.stage["poster"] - preset.stage["cue"]) * fps_of(scene))
    if (preset.keys or preset.effect.builds_up(values)) and scene.frame_current < poster:
        scene.frame_current = poster


class HALO_FX_OT_add(HaloOperator):
    bl_idname = "halo_fx.add"
    bl_label = "Add Effect"

    preset: bpy.props.StringProperty(name="Preset", default="halo/gaussian", options={"HIDDEN"})

    @classmethod
    def description(cls, context: object, properties: OperatorProperties) -> str:
        return library.describe(properties.preset) or "Add an effect"

    def run(self, context: Context) -> None:
        add_preset(self, context, self.preset)


class HALO_FX_OT_remove(EffectOperator):
    """Delete the effect. A rippling object stays, as it was before"""

    bl_idname = "halo_fx.remove"
    bl_label = "Remove Effect"

    def run(self, context: Context) -> None:
        api.remove(context.object)


class HALO_FX_OT_glow(HaloOperator):
    """Add bloom in the compositor, after any compositing that the scene already has"""

    bl_idname = "halo_fx.glow"
    bl_label = "Add Glow"

    strength: bpy.props.FloatProperty(name="Strength", default=0.5, min=0, max=10, soft_max=2)

    def run(self, context: Context) -> None:
        api.glow(self.strength)
        if context.space_data and context.space_data.type == "VIEW_3D":
            context.space_data.shading.use_compositor = "ALWAYS"


class HALO_FX_OT_stage(HaloOperator):
    """Add a camera that fits the selected effects, a dark sky and glow. Your own camera and world are kept"""

    bl_idname = "halo_fx.stage"
    bl_label = "Stage"

    @classmethod
    def why_not(cls, context: Context) -> str:
        return super().why_not(context) or ("" if _selected_effects(context) else "Select the effects to stage")

    def run(self, context: Context) -> None:
        api.stage(_selected_effects(context))
        if context.space_data and context.space_data.type == "VIEW_3D":
            view: Any = context.space_data.region_3d
            view.view_perspective, context.space_data.shading.use_compositor = "CAMERA", "ALWAYS"


def _selected_effects(context: Context) -> list[bpy.types.Object]:
    return [obj for obj in context.selected_objects if properties.effect_of(obj) or is_handle(obj)]


class HALO_FX_MT_add(bpy.types.Menu):
    bl_label = "Halo FX"

    def draw(self, context: object) -> None:
        layout: Any = self.layout
        row = layout.row()
        # A menu takes its entries in the order of the calls, so each column is finished before the next.
        for family, presets in groupby(library.catalogue(), lambda preset: preset.partition("/")[0]):
            column = row.column()
            column.label(text=family.title())
            column.separator()
            for preset in presets:
                column.operator(HALO_FX_OT_add.bl_idname, text=title(preset)).preset = preset
            if family == "firework":
                column.separator()
                column.operator_context = "INVOKE_DEFAULT"
                column.operator("halo_fx.show", text="Show...")


def _menu_entry(menu: Menu, _context: object) -> None:
    layout: Any = menu.layout
    layout.menu(HALO_FX_MT_add.__name__, icon="PARTICLES")


classes = (HALO_FX_OT_add, HALO_FX_OT_remove, HALO_FX_OT_glow, HALO_FX_OT_stage, HALO_FX_MT_add)


def register() -> None:
    bpy.types.VIEW3D_MT_add.append(_menu_entry)


def unregister() -> None:
    bpy.types.VIEW3D_MT_add.remove(_menu_entry)

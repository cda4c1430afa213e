"""Baking and exporting, from the Output panel."""

from collections.abc import Generator
from typing import Any

import bpy
from bpy.types import Event

from .. import api
from ..blender import paths, properties, runtime
from ..core.errors import HaloError
from ..effects import features
from .base import EffectOperator
from .context import Context
from .panels import Sidebar, paragraph


class LongOperator(EffectOperator):
    """From the panel it works in steps, with progress, and Esc cancels. From a script it runs straight through."""

    from_panel = False
    _timer = None  # set once the work has begun

    def plan(self, context: Context) -> Any:
        raise NotImplementedError

    def execute(self, context: Context) -> set[Any]:
        if not self.from_panel:
            return super().execute(context)
        try:
            job = self.plan(context)
        except HaloError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self._steps: Generator[int] = job.steps()
        self._done, self._total, manager = 0, job.frames, context.window_manager
        self._timer = manager.event_timer_add(0.01, window=context.window)
        manager.progress_begin(0, self._total)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        sum(self.plan(context).steps())

    def modal(self, context: Context, event: Event) -> set[Any]:
        outcome = "CANCELLED" if event.type == "ESC" else ""
        try:
            if event.type == "TIMER":
                self._done += next(self._steps)
                context.window_manager.progress_update(self._done)
                context.workspace.status_text_set(f"{self.bl_label}: frame {self._done} of {self._total}. Esc cancels")
        except StopIteration:
            outcome = "FINISHED"
        except HaloError as error:
            self.report({"ERROR"}, str(error))
            outcome = "CANCELLED"
        if outcome:
            self.cancel(context)
        return {outcome or "RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if self._timer is None:  # its dialog or file browser was closed
            return
        self._steps.close()
        context.window_manager.event_timer_remove(self._timer)
        context.window_manager.progress_end()
        context.workspace.status_text_set(None)


class HALO_FX_OT_bake(LongOperator):
    """Store the scene's frames of this effect, so that the file plays and renders without the add-on"""

    bl_idname = "halo_fx.bake"
    bl_label = "Bake"
    bl_options = {"UNDO"}

    folder: bpy.props.StringProperty(
        name="Folder",
        description="Where to write the bake. Without one it is packed into the .blend",
        subtype="DIR_PATH",
    )

    def plan(self, context: Context) -> Any:
        from ..blender.delivery.baking import plan as plan_bake

        return plan_bake(context.object, context.scene, paths.absolute(self.folder) if self.folder else None)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        from ..blender.delivery.baking import plan as plan_bake
        from ..blender.delivery.size import in_words

        try:
            job = plan_bake(context.object, context.scene, paths.absolute("//"))
        except HaloError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self.from_panel, self._summary = True, f"{job.frames} frames, about {in_words(job.size)}"
        return context.window_manager.invoke_props_dialog(self, width=340, confirm_text="Bake")

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.prop(self, "folder")
        layout.label(text=self._summary)


class HALO_FX_OT_free_bake(EffectOperator):
    """Drop the bake, and compute the effect live again"""

    bl_idname = "halo_fx.free_bake"
    bl_label = "Free Bake"

    @classmethod
    def why_not(cls, context: Context) -> str:
        return super().why_not(context) or ("" if runtime.live_of(context.object).bake else "It is not baked")

    def run(self, context: Context) -> None:
        api.free_bake(context.object)


class HALO_FX_OT_export(LongOperator):
    """Write this effect's motion to a USD or an Alembic file"""

    bl_idname = "halo_fx.export"
    bl_label = "Export"
    bl_options = {"UNDO"}
    needs, needs_what = features.PARTICLES, "an effect made of particles"

    filepath: bpy.props.StringProperty(subtype="FILE_PATH")
    check_existing: bpy.props.BoolProperty(default=True, options={"HIDDEN"})
    filter_glob: bpy.props.StringProperty(default="*.usd;*.usdc;*.usda;*.abc", options={"HIDDEN"})

    def plan(self, context: Context) -> Any:
        from ..blender.delivery.exporting import Exporting

        # The file browser has warned of a file that exists.
        job = Exporting([context.object], context.scene, paths.absolute(self.filepath), overwrite=self.from_panel)
        for note in job.notes:
            self.report({"WARNING"}, note)
        return job

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self.from_panel, self.filepath = True, f"{bpy.path.clean_name(context.object.name)}.usdc"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        paragraph(
            layout, context, "End the name in .usdc for USD, which carries sizes, colours and velocities.", "INFO"
        )
        paragraph(layout, context, "End it in .abc for Alembic, where points have no sizes or colours.", "INFO")


class HALO_FX_PT_delivery(Sidebar):
    bl_label = "Bake & Export"
    bl_parent_id = "HALO_FX_PT_effect"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return properties.effect_of(context.object) is not None

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        bake = runtime.live_of(context.object).bake
        if bake and bake.is_current:
            paragraph(layout, context, f"Baked, frames {bake.first + 1} to {bake.last - 1}.", "CHECKMARK")
        elif bake and bake.is_missing:
            paragraph(layout, context, "The bake's files are missing, so the effect is live.", "ERROR")
        elif bake:
            paragraph(layout, context, "The bake is out of date, so the effect is live.", "ERROR")
        row = layout.row(align=True)
        row.operator("halo_fx.bake", icon="FILE_CACHE")
        row.operator("halo_fx.free_bake", text="", icon="TRASH")
        layout.operator("halo_fx.export", text="Export...", icon="EXPORT")


classes = (HALO_FX_OT_bake, HALO_FX_OT_free_bake, HALO_FX_OT_export, HALO_FX_PT_delivery)

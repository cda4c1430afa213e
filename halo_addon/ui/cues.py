"""A show's panel: the settings of its handle, and the list of its cues."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Event, Object, UILayout

from .. import api
from ..blender import paths, properties
from ..blender.authoring import library
from ..blender.context import current_context
from ..blender.shows import handle as handles
from ..blender.shows import pieces, timeline
from ..core.errors import HaloError
from ..effects import shows
from ..effects.directing import repertoire
from ..effects.directing.cues import Cue
from ..effects.pyro import description
from .base import HaloOperator, select_only
from .context import Context
from .panels import Sidebar, paragraph

ACTIVE = "halo_fx_cue"  # on the window manager: the list's row, which is the active object's place in bpy.data.objects


def _active(_manager: object) -> int:
    active = current_context().object
    return bpy.data.objects.find(active.name) if active else -1


def _activate(_manager: object, index: int) -> None:
    _choose(current_context(), [bpy.data.objects[index]])


def _choose(context: Context, shells: list[Object]) -> None:
    """The handle stays selected, so that the timeline goes on showing the cues."""
    if handle := handles.find(shells[-1]):
        select_only(context, [handle, *shells])
        timeline.select(handle, shells[-1])


def register() -> None:
    setattr(bpy.types.WindowManager, ACTIVE, bpy.props.IntProperty(name="Cue", get=_active, set=_activate))


def unregister() -> None:
    delattr(bpy.types.WindowManager, ACTIVE)


def _suggestions(_operator: object, _context: object, typed: str) -> Iterator[str]:
    described = (repertoire.colored(shell, 0) for shells in repertoire.SHELLS.values() for shell in shells)
    presets = (name for name in library.catalogue() if name.startswith("firework/"))
    return (each for each in dict.fromkeys((*described, *presets, "text: Hello")) if typed.lower() in each.lower())


_EFFECT = bpy.props.StringProperty(
    name="Effect",
    description="A description, a preset, a picture's file, or text: and some words",
    default=description.EXAMPLE,
    search=_suggestions,
)


class ShowOperator(HaloOperator):
    needs_cue = False

    @classmethod
    def why_not(cls, context: Context) -> str:
        handle = handles.find(context.object)
        if handle is None or (cls.needs_cue and handle == context.object):
            return "Select a cue" if handle else "Select a show"
        return "This show is linked from another file" if handle.library else super().why_not(context)

    def chosen(self, context: Context) -> list[Object]:
        """The active shell, and the selected ones of its show."""
        handle, selected = handles.of(context.object), {*context.selected_objects, context.object}
        return [shell for shell in handles.shells_of(handle) if shell in selected]


class HALO_FX_OT_cue_add(ShowOperator):
    """Add a cue at the current frame, in the middle of the sky"""

    bl_idname = "halo_fx.cue_add"
    bl_label = "Add Cue"
    __annotations__ = {"effect": _EFFECT}

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return context.window_manager.invoke_props_dialog(self, width=420)

    def run(self, context: Context) -> None:
        from ..blender.shows import editing

        given: Any = self
        shells = editing.add(handle := handles.of(context.object), [Cue(context.scene.frame_current, given.effect)])
        editing.sync(handle)
        _choose(context, shells)


class HALO_FX_OT_cue_swap(ShowOperator):
    """Replace the selected cues' shells with another effect, at the same times and places"""

    bl_idname = "halo_fx.cue_swap"
    bl_label = "Swap Effect"
    needs_cue = True
    __annotations__ = {"effect": _EFFECT}

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self.effect = pieces.effect_of(context.object)
        return context.window_manager.invoke_props_dialog(self, width=420)

    def run(self, context: Context) -> None:
        _choose(context, api.swap(self.chosen(context), self.effect))


class HALO_FX_OT_cue_delete(ShowOperator):
    """Delete the selected cues and their shells"""

    bl_idname = "halo_fx.cue_delete"
    bl_label = "Delete Cue"
    needs_cue = True

    def run(self, context: Context) -> None:
        handle = handles.of(context.object)
        api.remove(self.chosen(context))
        select_only(context, [handle])


class HALO_FX_OT_show_remove(ShowOperator):
    """Delete the show and all its shells"""

    bl_idname = "halo_fx.show_remove"
    bl_label = "Delete Show"

    def run(self, context: Context) -> None:
        api.remove(handles.of(context.object))


class HALO_FX_OT_cues_save(ShowOperator):
    """Write the show's cues as a CSV file, for a spreadsheet"""

    bl_idname = "halo_fx.cues_save"
    bl_label = "Save Cue Sheet"
    bl_options = {"REGISTER"}

    filepath: bpy.props.StringProperty(subtype="FILE_PATH")
    filter_glob: bpy.props.StringProperty(default="*.csv", options={"HIDDEN"})
    check_existing: bpy.props.BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self.filepath = self.filepath or "cues.csv"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        path = paths.absolute(bpy.path.ensure_ext(self.filepath, ".csv"))
        # The file browser has warned of a file that exists, but only under the name that was typed.
        api.save_cues(context.object, path, overwrite=path == paths.absolute(self.filepath))
        self.report({"INFO"}, f"Saved {path}")


def _label(shell: Object) -> str:
    effect = pieces.effect_of(shell)
    return Path(effect).name if Path(effect).is_absolute() else effect


class HALO_FX_UL_cues(bpy.types.UIList):
    def draw_item(  # pyright: ignore[reportIncompatibleMethodOverride]
        self, context: Context, layout: UILayout, data: object, item: Any, icon: int, owner: object, name: str
    ) -> None:
        row = layout.split(factor=0.27)
        row.active = not item.hide_render
        row.prop(properties.settings_of(item), "burst_frame", text="", emboss=False)
        row.label(text=_label(item), translate=False)

    def filter_items(self, context: Context, data: Any, name: str) -> tuple[list[int], list[int]]:  # pyright: ignore
        """Of all objects, the show's shells in the order of their cues."""
        handle, wanted, objects = handles.find(context.object), self.filter_name.lower(), getattr(data, name)[:]
        shells = handles.shells_of(handle) if handle else []
        shown = [shell for shell in shells if not wanted or wanted in _label(shell).lower()]
        rows = {obj: row for row, obj in enumerate(dict.fromkeys((*shown, *objects)))}
        return [self.bitflag_filter_item * (rows[obj] < len(shown)) for obj in objects], [rows[obj] for obj in objects]


class HALO_FX_PT_show(Sidebar):
    bl_label = "Show"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return handles.find(context.object) is not None

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings, column = handles.settings_of(handles.of(context.object)), layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        for setting in shows.HANDLE:
            column.prop(settings, setting.name)
        try:
            description.palette(settings.palette)
        except HaloError as error:
            paragraph(layout, context, str(error), "ERROR")
        layout.template_list(HALO_FX_UL_cues.__name__, "", bpy.data, "objects", context.window_manager, ACTIVE, rows=6)
        row = layout.row(align=True)
        row.operator("halo_fx.cue_add", text="Add", icon="ADD")
        row.operator("halo_fx.cue_swap", text="Swap", icon="FILE_REFRESH")
        row.operator("halo_fx.cue_delete", text="Delete", icon="REMOVE")
        row = layout.row(align=True)
        row.operator("halo_fx.cues_save", icon="EXPORT")
        row.operator("halo_fx.show_remove", text="", icon="TRASH")


classes = (
    HALO_FX_OT_cue_add,
    HALO_FX_OT_cue_swap,
    HALO_FX_OT_cue_delete,
    HALO_FX_OT_show_remove,
    HALO_FX_OT_cues_save,
    HALO_FX_UL_cues,
    HALO_FX_PT_show,
)

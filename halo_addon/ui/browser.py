"""The preset browser, and saving, importing and exporting presets."""

from typing import TYPE_CHECKING, Any

import bpy
import bpy.utils.previews
from bpy.types import Event
from bpy_extras.io_utils import ExportHelper, ImportHelper

from .. import api
from ..blender.authoring import library
from ..effects.presets import title
from . import light_pass, play
from .adding import add_preset
from .base import EffectOperator, HaloOperator, kept
from .context import Context
from .panels import Sidebar

_thumbnails: list[Any] = []
_items: list[tuple[str, str, str, Any, int]] = []  # until a preset is saved


def _presets(_manager: object, _context: object) -> list[tuple[str, str, str, Any, int]]:
    if not _items:
        if not _thumbnails:
            _thumbnails.append(bpy.utils.previews.new())
        for number, (name, path) in enumerate(library.catalogue().items()):
            picture, loaded = path.with_suffix(".jpg"), _thumbnails[0]
            preview = (loaded.get(name) or loaded.load(name, str(picture), "IMAGE")) if picture.exists() else None
            icon = preview.icon_id if preview and preview.image_size[0] else "PARTICLES"  # asking its size loads it
            label = f"{name.partition('/')[0].title()}: {title(name)}"
            _items.extend(kept([(name, label, library.describe(name), icon, number)]))
    return _items


def _choose(context: Context, name: str) -> None:
    _items.clear()
    context.window_manager.halo_fx_preset = name


class HALO_FX_OT_preset_save(EffectOperator):
    """Save this effect's look among your own presets"""

    bl_idname = "halo_fx.preset_save"
    bl_label = "Save as Preset"
    edits = False

    name: bpy.props.StringProperty(name="Name", default="My Look")
    overwrite: bpy.props.BoolProperty(
        name="Overwrite", description="Replace your preset of that name", options={"SKIP_SAVE"}
    )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        path = library.own_path(self.name)
        api.save_preset(context.object, path, overwrite=self.overwrite)
        _choose(context, f"{path.parent.name}/{path.stem}")


class PresetFile:
    filename_ext = ".json"
    filter_glob: bpy.props.StringProperty(default="*.json", options={"HIDDEN"})
    if TYPE_CHECKING:  # a real annotation would hide the helpers' property
        filepath: str


class HALO_FX_OT_preset_export(EffectOperator, PresetFile, ExportHelper):  # pyright: ignore
    """Write this effect's look to a JSON file"""

    bl_idname = "halo_fx.preset_export"
    bl_label = "Export Preset"
    edits = False

    def run(self, context: Context) -> None:
        api.save_preset(context.object, self.filepath, overwrite=True)  # the file browser has warned


class HALO_FX_OT_preset_import(HaloOperator, PresetFile, ImportHelper):  # pyright: ignore
    """Add an effect from a JSON preset"""

    bl_idname = "halo_fx.preset_import"
    bl_label = "Import Preset"

    def run(self, context: Context) -> None:
        add_preset(self, context, self.filepath)


class HALO_FX_PT_presets(Sidebar):
    bl_label = "Halo FX"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        manager = context.window_manager
        column = layout.column(align=True)
        column.template_icon_view(manager, "halo_fx_preset", show_labels=True, scale=6, scale_popup=5)
        row = column.row(align=True)
        row.operator(
            "halo_fx.add", text=f"Add {title(manager.halo_fx_preset)}", icon="ADD"
        ).preset = manager.halo_fx_preset
        for name, icon in (("save", "BOOKMARKS"), ("import", "IMPORT"), ("export", "EXPORT")):
            row.operator(f"halo_fx.preset_{name}", text="", icon=icon)
        row = layout.row(align=True)
        row.operator("halo_fx.show", text="Show", icon="OUTLINER_OB_POINTCLOUD")
        row.operator("halo_fx.glow", text="Glow", icon="LIGHT_SUN")
        row.operator("halo_fx.stage", icon="VIEW_CAMERA")
        row = layout.row(align=True)
        row.operator(
            "halo_fx.start_playing", text="Play", icon="RESTRICT_SELECT_OFF", depress=play.is_active(context.workspace)
        )
        play.draw_record(row, context)
        light_pass.draw_switch(layout, context)


classes = (HALO_FX_OT_preset_save, HALO_FX_OT_preset_export, HALO_FX_OT_preset_import, HALO_FX_PT_presets)


def register() -> None:
    bpy.types.WindowManager.halo_fx_preset = bpy.props.EnumProperty(name="Preset", items=_presets)  # pyright: ignore


def unregister() -> None:
    del bpy.types.WindowManager.halo_fx_preset  # pyright: ignore
    _items.clear()
    if _thumbnails:
        bpy.utils.previews.remove(_thumbnails.pop())

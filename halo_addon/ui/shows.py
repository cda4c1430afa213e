"""Adding a show, and choosing a firework's picture."""

from typing import Any

import bpy
from bpy.types import Event

from .. import api
from ..blender import properties
from ..blender.authoring import library
from ..effects import features, shows
from ..effects.presets import title
from .base import ChoosesPicture, EffectOperator, HaloOperator, kept, select_only
from .context import Context


def _firework_presets(_operator: object, _context: object) -> list[tuple[str, str, str, int]]:
    names = [name for name in library.catalogue() if name.startswith("firework/")][:31]
    return kept((name, title(name), "", 1 << number) for number, name in enumerate(names))


class HALO_FX_OT_show(HaloOperator):
    """Lay out a firework show that builds on music, follows a cue sheet, or bursts at an interval or on the markers"""

    bl_idname = "halo_fx.show"
    bl_label = "Firework Show"

    __annotations__ = {
        "presets": bpy.props.EnumProperty(
            name="Shells", description="Presets to use in turn", items=_firework_presets, options={"ENUM_FLAG"}
        ),
        "descriptions": bpy.props.StringProperty(
            name="Described", description="Shells in the trade's words, with ; between them: 4\" Red Peony; Gold Mine"
        ),
        "folder": bpy.props.StringProperty(
            name="Pictures", description="A folder of pictures, each to become a shell", subtype="DIR_PATH"
        ),
        "sheet": bpy.props.StringProperty(
            name="Cue Sheet", description="A CSV file of times, effects, positions and angles", subtype="FILE_PATH"
        ),
        "sound": bpy.props.StringProperty(
            name="Sound", description="A sound file to cut the show to", subtype="FILE_PATH"
        ),
        **{option.name: properties.make_property(option, notify=False) for option in shows.OPTIONS},
        "logo": bpy.props.StringProperty(name="Logo", description=shows.LOGO.tip, subtype="FILE_PATH"),
    }

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return context.window_manager.invoke_props_dialog(self, width=440)

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        for name in ("sound", "sheet", *["encoding"] * bool(getattr(self, "sheet"))):  # noqa: B009
            layout.prop(self, name)
        for label, options in (("Sky", shows.SKY), ("Timing", shows.TIMING), ("Highlights", shows.HIGHLIGHTS)):
            if body := _section(layout, label, is_open=options is shows.SKY):
                if options is shows.SKY:
                    body.label(text="Give a width or a height. A real show is about 400 m wide.")
                for option in options:
                    body.prop(self, option.name)
        if body := _section(layout, "Your Own Shells", is_open=False):
            presets = body.grid_flow(columns=3, align=True)
            presets.use_property_split = False
            presets.prop(self, "presets", expand=True)
            for name in ("descriptions", "folder"):
                body.prop(self, name)

    def run(self, context: Context) -> None:
        from ..blender.authoring import show

        given: Any = self
        sources = [*sorted(given.presets), *given.descriptions.split(";"), given.folder, given.sheet]
        options = {option.name: getattr(self, option.name) for option in shows.OPTIONS}
        shells = show.lay_out([source for source in sources if source.strip()], given.sound, options, {})
        select_only(context, [shells[0].parent])
        self.prepare_scene(context)
        if (last := show.last_frame(context.scene, shells)) > context.scene.frame_end:
            self.report({"WARNING"}, f"The show runs until frame {last}, past the end of the scene")


def _section(layout: Any, label: str, is_open: bool) -> Any:
    """None while it is closed."""
    header, body = layout.panel(f"HALO_FX_show_{label}", default_closed=not is_open)
    header.label(text=label)
    return body and body.column()


class HALO_FX_OT_open_picture(ChoosesPicture, EffectOperator):
    """Choose a picture or an SVG file for the firework to draw"""

    bl_idname = "halo_fx.open_picture"
    bl_label = "Open Picture"
    needs, needs_what = features.PICTURE, "a picture firework"

    def run(self, context: Context) -> None:
        api.change(context.object, picture=self.filepath, text="")


classes = (HALO_FX_OT_show, HALO_FX_OT_open_picture)

"""The Properties editor under our engine: Blender's own panels where they apply, and ours for the rest."""

from collections.abc import Iterator
from typing import Any

import bpy

from ..engine import background
from ..engine.render_engine import ID
from .context import Context
from .panels import Panel, paragraph

# Besides those that Blender offers to any engine.
_ALSO = ("DATA_PT_camera_dof", "EEVEE_MATERIAL_PT_context_material")
_IGNORED = ("freestyle", "gpencil", "grease_pencil", "preview")


class EnginePanel(Panel):
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "render"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.scene.render.engine == ID

    def split_layout(self) -> Any:
        layout: Any = self.layout
        layout.use_property_split = True
        return layout


class HALO_FX_PT_engine(EnginePanel):
    bl_label = "Halo FX"

    def draw(self, context: Context) -> None:
        text = (
            "This engine draws effects only. Other objects hide what is behind them, and are not shaded. "
            "For a lit scene, use Cycles or EEVEE with Light Pass."
        )
        paragraph(self.split_layout(), context, text, "INFO")


class HALO_FX_PT_motion_blur(EnginePanel):
    bl_label = "Motion Blur"

    def draw_header(self, context: Context) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        layout: Any = self.layout
        layout.prop(context.scene.render, "use_motion_blur", text="")

    def draw(self, context: Context) -> None:
        layout, render = self.split_layout(), context.scene.render
        layout.active = render.use_motion_blur
        layout.prop(render, "motion_blur_position", text="Position")
        layout.prop(render, "motion_blur_shutter")


class HALO_FX_PT_film(EnginePanel):
    bl_label = "Film"

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        layout.prop(context.scene.render, "filter_size")
        layout.prop(context.scene.render, "film_transparent", text="Transparent")


class HALO_FX_PT_world(EnginePanel):
    bl_label = "Background"
    bl_context = "world"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and context.scene.world is not None

    def draw(self, context: Context) -> None:
        world: Any = context.scene.world
        layout = self.split_layout()
        if node := background.plain_node(world):
            for socket in node.inputs[:2]:
                layout.prop(socket, "default_value", text=socket.name)
        else:
            layout.prop(world, "color")


def _blenders_panels() -> Iterator[Any]:
    for panel in (each for each in bpy.types.Panel.__subclasses__() if each.__module__.startswith("bl_ui.")):
        name, engines = panel.__name__, getattr(panel, "COMPAT_ENGINES", ())
        if name in _ALSO or ("BLENDER_RENDER" in engines and not any(word in name.lower() for word in _IGNORED)):
            yield panel


classes = (HALO_FX_PT_engine, HALO_FX_PT_motion_blur, HALO_FX_PT_film, HALO_FX_PT_world)


def register() -> None:
    for panel in _blenders_panels():
        panel.COMPAT_ENGINES.add(ID)


def unregister() -> None:
    for panel in _blenders_panels():
        panel.COMPAT_ENGINES.discard(ID)

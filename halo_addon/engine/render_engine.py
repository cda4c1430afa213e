"""The render engine HALO_FX. The rest of the package is loaded when it is first used."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Context, Depsgraph

from ..blender import renderer, runtime
from ..core.errors import HaloError
from . import background

ID = renderer.OUR_ENGINE
_SHUTTER_OPENS = {"START": 0.0, "CENTER": -0.5, "END": -1.0}  # as a share of its time, from the frame

_takers: list[Callable[[Any], object]] = []


@contextmanager
def handing_to(taker: Callable[[Any], object]) -> Iterator[None]:
    """Meanwhile a render's texture goes to `taker`, which may use the GPU, and Blender gets nothing."""
    _takers.append(taker)
    try:
        yield
    finally:
        _takers.pop()


class HALO_FX_RE_engine(bpy.types.RenderEngine):
    bl_idname = ID
    bl_label = "Halo FX"
    bl_use_gpu_context = True
    bl_use_postprocess = True
    bl_use_eevee_viewport = True  # for Material Preview
    bl_use_shading_nodes_custom = False

    def update_render_passes(self, scene: Any = None, renderlayer: Any = None) -> None:  # pyright: ignore
        self.register_pass(scene, renderlayer, "Combined", 4, "RGBA", "COLOR")
        if renderlayer.use_pass_z:
            self.register_pass(scene, renderlayer, "Depth", 1, "Z", "VALUE")
        for name in _cryptomatte_passes(renderlayer):
            self.register_pass(scene, renderlayer, name, 4, "rgba", "COLOR")

    def render(self, depsgraph: Depsgraph) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        scene: Any = depsgraph.scene
        try:
            if found := runtime.errors_so_far(scene):
                raise HaloError(found[0])
            views = [view.name for view in self.get_result().views] if scene.render.use_multiview else [""]
            for name in views:
                if name:
                    self.active_view_set(name)
                self._render_view(depsgraph, name)
        except Exception as error:  # Blender would only print it, and keep a black frame
            self.report({"ERROR"}, f"Halo FX: {error}")
            if not isinstance(error, HaloError):
                raise

    def _render_view(self, depsgraph: Depsgraph, name: str) -> None:
        from . import contents, frame, passes, view

        scene: Any = depsgraph.scene_eval
        render, seen, now = scene.render, view.of_render(self, depsgraph), contents.read(depsgraph)
        picture = frame.Picture(seen.size, background.color(scene))
        if render.use_motion_blur and render.motion_blur_shutter:
            began, shutter = scene.frame_current + scene.frame_subframe, render.motion_blur_shutter
            opens = began + _SHUTTER_OPENS[render.motion_blur_position] * shutter
            camera = (self.camera_override or scene.camera).original  # a marker must not cut to another meanwhile

            def at(share: float) -> frame.Instant:
                self._go_to(opens + share * shutter)
                return contents.read(depsgraph), view.of_render(self, depsgraph, camera)

            try:
                frame.draw_blurred(picture, now, at)
            finally:
                self._go_to(began)
        else:
            frame.draw_still(picture, now, seen)
        if _takers:
            _takers[-1](picture.texture)
            return
        layer: Any = depsgraph.view_layer
        result: Any = self.begin_result(0, 0, *seen.size, layer=layer.name, view=name)
        drawn = {"Combined": picture.pixels()} | ({"Depth": passes.depth(now, seen)} if layer.use_pass_z else {})
        if mattes := _cryptomatte_passes(layer):
            drawn |= zip(mattes, passes.cryptomatte(now, seen, len(mattes)), strict=True)
            for field in passes.cryptomatte_header(now, f"{layer.name}.CryptoObject").items():
                self.get_result().stamp_data_add_field(*field)
        for kind, pixels in drawn.items():
            result.layers[0].passes[kind].rect.foreach_set(pixels)
        self.end_result(result)

    def _go_to(self, time: float) -> None:
        self.frame_set(math.floor(time), time % 1)

    def view_update(self, context: Context | None, depsgraph: Depsgraph | None) -> None:
        self._contents = None

    def view_draw(self, context: Any, depsgraph: Any) -> None:
        from gpu_extras.presets import draw_texture_2d

        from . import contents, frame, view
        from .shaders import gpu

        scene: Any = depsgraph.scene_eval
        if getattr(self, "_contents", None) is None:
            self._contents = contents.read(depsgraph, lambda obj: obj.visible_in_viewport_get(context.space_data))
        shown: Any = self._contents
        seen = view.of_viewport(context, scene.view_settings.view_transform)
        picture = frame.Picture(seen.size, background.color(scene))
        frame.draw_still(picture, shown, seen)
        gpu.state.blend_set("ALPHA_PREMULT")
        self.bind_display_space_shader(scene)
        draw_texture_2d(picture.texture, (0, 0), *seen.size)
        self.unbind_display_space_shader()
        gpu.state.blend_set("NONE")


def _cryptomatte_passes(layer: bpy.types.ViewLayer) -> list[str]:
    count = math.ceil(layer.pass_cryptomatte_depth / 2) if layer.use_pass_cryptomatte_object else 0
    return [f"CryptoObject{number:02}" for number in range(count)]


classes = (HALO_FX_RE_engine,)

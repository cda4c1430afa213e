"""The scene's render settings that an effect has to allow for."""

from typing import Any, NamedTuple

import bpy

from . import compat


class Renderer(NamedTuple):
    view_transform: str
    shutter: float  # frames over which a shader must blur its own motion, as Cycles draws it at one time only
    texture_limit: int | None  # past this many pixels a side, an image is scaled down
    shrinks_textures: bool  # whatever their size

    def uniforms(self) -> dict[str, Any]:
        """What every effect's material needs to know of these settings."""
        from ..looks import view

        return view.uniforms(self.view_transform)


def of(scene: Any) -> Renderer:
    render, shutter, shrinks = scene.render, 0.0, False
    limits = [bpy.context.preferences.system.gl_texture_limit.removeprefix("CLAMP_")]  # pyright: ignore
    if render.engine == "CYCLES":
        if render.use_motion_blur:
            shutter = render.motion_blur_shutter * render.frame_map_old / render.frame_map_new
        if render.use_simplify:
            limits += [scene.cycles.texture_limit, scene.cycles.texture_limit_render]
            shrinks = compat.texture_resolution(scene) < 1
    limit = min((int(each) for each in limits if each != "OFF"), default=None)
    return Renderer(scene.view_settings.view_transform, shutter, limit, shrinks)

"""The render settings that effects allow for. When these change, every effect is looked at again."""

from typing import Any, NamedTuple

import bpy

OUR_ENGINE = "HALO_FX"


class RenderSettings(NamedTuple):
    view_transform: str
    texture_limit: int | None  # past this many pixels a side, an image is scaled down


def of(scene: Any) -> RenderSettings:
    preferences: Any = bpy.context.preferences
    limits = [preferences.system.gl_texture_limit.removeprefix("CLAMP_")]
    if scene.render.engine == "CYCLES" and scene.render.use_simplify:
        limits += [scene.cycles.texture_limit, scene.cycles.texture_limit_render]
    limit = min((int(each) for each in limits if each != "OFF"), default=None)
    return RenderSettings(scene.view_settings.view_transform, limit)

"""The second scene, which our engine renders. The user's scene is its background set, so it has the same objects."""

from typing import Any

import bpy
from bpy.types import Scene, bpy_struct

from ..authoring.scene_settings import PREPARED
from ..context import paused
from ..renderer import OUR_ENGINE

MARK = "halo_fx_light_scene"
_OF_SCENE = ("camera", "frame_start", "frame_end", "frame_subframe")
_OF_RENDER = (
    *("resolution_x", "resolution_y", "resolution_percentage", "pixel_aspect_x", "pixel_aspect_y"),
    *("use_border", "use_crop_to_border", "border_min_x", "border_max_x", "border_min_y", "border_max_y"),
    *("fps", "fps_base", "frame_map_old", "frame_map_new"),
    *("use_motion_blur", "motion_blur_shutter", "motion_blur_position"),
    *("use_simplify", "simplify_subdivision_render", "simplify_child_particles_render"),
    *("use_multiview", "views_format", "use_persistent_data", "use_lock_interface"),
)


def of(scene: Scene) -> Scene | None:
    return next((each for each in bpy.data.scenes if MARK in each and each.background_set == scene), None)


def new(scene: Scene) -> Scene:
    """It has no world, so its picture is black but for the light."""
    made: Any = bpy.data.scenes.new(f"{scene.name} Light Pass")
    made[MARK] = made[PREPARED] = True
    with paused():
        made.view_layers[0].update()  # a render crashes on a scene whose layer has never been updated
    made.background_set, made.render.engine = scene, OUR_ENGINE
    return made


def match(made: Scene, scene: Scene) -> None:
    """Have it see what the scene sees. Blender itself gives it the frame."""
    _copy(scene, made, _OF_SCENE)
    _copy(scene.render, made.render, _OF_RENDER)
    _copy(scene.display_settings, made.display_settings, ("display_device",))
    _copy(scene.view_settings, made.view_settings, ("view_transform",))  # effects allow for it in their colours
    cycles = getattr(scene, "cycles", None) if scene.render.engine == "CYCLES" else None
    made.render.filter_size = cycles.filter_width if cycles else scene.render.filter_size
    made.timeline_markers.clear()
    for marker in (marker for marker in scene.timeline_markers if marker.camera):
        made.timeline_markers.new(marker.name, frame=marker.frame).camera = marker.camera


def match_keyed(made: Scene, evaluated: Scene) -> None:
    _copy(evaluated.render, made.render, ("motion_blur_shutter",))


def _copy(source: bpy_struct | None, target: bpy_struct | None, names: tuple[str, ...]) -> None:
    for name in names:
        if getattr(target, name) != (value := getattr(source, name)):
            setattr(target, name, value)

"""Turns Light Pass on and off, and keeps its parts in place while it is on."""

import bpy
from bpy.types import Scene

from ...core.errors import HaloError
from .. import compat
from . import light_scene, wiring

ON = "halo_fx_light_pass"


def is_on(scene: Scene) -> bool:
    return ON in scene


def turn(scene: Scene, on: bool) -> None:
    if not isinstance(on, bool):
        raise HaloError(f"Light Pass is True or False, not {on!r}.")
    if scene.library or light_scene.MARK in scene:
        raise HaloError(f"Light Pass cannot be switched in {scene.name!r}, which is linked or is a light pass itself.")
    if on:
        if reason := _unfit(scene):
            raise HaloError(reason)
        scene[ON] = True
        keep_up(scene)
    elif is_on(scene):
        del scene[ON]
        wiring.remove(scene)
        remove_unused_scenes()


def keep_up(scene: Scene) -> None:
    """The user may have rewired the compositor, or copied the scene."""
    if is_on(scene) and not scene.library:
        wiring.add(scene)
        if not light_scene.of(scene):
            light_scene.new(scene)


def remove_unused_scenes() -> None:
    for made in [each for each in bpy.data.scenes if light_scene.MARK in each and not each.library]:
        if not (made.background_set and is_on(made.background_set)) and len(bpy.data.scenes) > 1:
            bpy.data.scenes.remove(made)


def _unfit(scene: Scene) -> str:
    if not scene.render.use_compositing:
        return "Light Pass needs the compositor. Turn on Output > Post Processing > Compositing."
    if sum(layer.use for layer in scene.view_layers) > 1:  # a background set shows only the first
        return "Light Pass works with one view layer, and this scene renders several."
    return ""


def why_idle(scene: Scene) -> str:
    """Why a render would go without it, though it is on. The scene's own engine then draws the effects."""
    if scene.render.engine not in ("CYCLES", compat.EEVEE):
        return "Light Pass is only for Cycles and EEVEE."
    cameras = [scene.camera, *(marker.camera for marker in scene.timeline_markers)]
    if any(getattr(camera.data, "type", "") in ("PANO", "CUSTOM") for camera in cameras if camera):
        return "Light Pass needs a perspective or an orthographic camera."
    is_wired = wiring.reaches_output(scene)
    return _unfit(scene) or ("" if is_wired else "Light Pass needs the compositor to use the Image of Render Layers.")

"""Gets the scene that a command works on: a preset on its stage, or a .blend."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene

from ..blender import paths, runtime
from ..blender.authoring import create, library, scene_settings, show, stage
from ..blender.context import current_context, fps_of
from ..core.errors import HaloError, blender_says, brief, unknown
from ..core.settings import Setting, find
from ..effects import features, shows
from ..effects.catalogue import EFFECTS
from ..effects.presets import Preset
from ..ripple.props import WATERS
from ..ripple.stage import add_on_prop
from . import scenes


def is_blend(source: str) -> bool:
    return source.lower().endswith(".blend")


def file_of(source: str) -> Path:
    """The file that a source names, be it a preset's id or a path."""
    return library.catalogue().get(source) or paths.absolute(source)


def open_shot(
    source: str, assignments: Sequence[str], size: tuple[int, int] | None = None, trusted: bool = False
) -> Scene:
    """The scene, at the frame that a still should show."""
    pairs = [_split(assignment) for assignment in assignments]
    if is_blend(source):
        scene = from_blend(source, trusted)
        for name, text in pairs:
            _assign(name, text)
        if size:
            set_size(scene, size)
        return scene
    preset = library.load(source)
    return from_preset(preset, {name: find(preset.effect.settings, name).parse(text) for name, text in pairs}, size)


def from_preset(preset: Preset, settings: Mapping[str, Any], size: tuple[int, int] | None = None) -> Scene:
    preset.effect.complete({**preset.settings, **settings})
    scene = stage.empty_scene(preset.stage, size)
    effect = (add_on_prop if preset.effect.can(features.HITS) else create.add)(preset, settings)
    scene_settings.prepare(scene)
    if preset.effect.lifespan:
        scene.frame_end = show.last_frame(scene, [effect])
    frames = stage.frames_to_fit(scene, effect, preset.stage)
    stage.aim_camera(scene, preset.stage, [effect], frames, crop=preset.stage["prop"] in WATERS)
    scene.frame_set(stage.poster_frame(scene, effect, preset.stage))
    return scene


def from_show(
    sources: Sequence[str],
    sound: str | None,
    assignments: Sequence[str],
    size: tuple[int, int] | None,
    trusted: bool = False,
) -> Scene:
    """A show on a stage of its own, or added to the .blend that is among the sources."""
    options, settings = {}, {}
    declared = (
        *shows.OPTIONS,
        *(setting for effect in EFFECTS.values() if effect.can(features.SHELL) for setting in effect.settings),
    )
    for name, text in map(_split, assignments):
        is_option = any(option.name == name for option in shows.OPTIONS)
        (options if is_option else settings)[name] = find(shows.OPTIONS if is_option else declared, name).parse(text)
    blends = [source for source in sources if is_blend(source)]
    if len(blends) > 1:
        raise HaloError("A show can be added to only one .blend.")
    sky = library.load("firework/peony").stage
    scene = from_blend(blends[0], trusted) if blends else stage.empty_scene(sky, size)
    if size:
        set_size(scene, size)
    shells = show.lay_out([source for source in sources if not is_blend(source)], sound, options, settings)
    scene_settings.prepare(scene)
    scene.frame_end = max(show.last_frame(scene, shells), scene.frame_end if blends else 0)
    bursts = [runtime.live_of(shell).reader.now().start for shell in shells]
    if scene.camera is None:
        stage.aim_camera(scene, sky, shells, [frame + fps_of(scene) for frame in bursts])
    scene.frame_set(round(bursts[len(bursts) // 2] + fps_of(scene)))
    return scene


def from_blend(source: str, trusted: bool) -> Scene:
    """Only a trusted file may run its scripts, and drivers that need Python."""
    path = paths.existing_file(source)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=trusted)
    except RuntimeError as error:
        raise HaloError(f"{path}: {blender_says(error)}") from None
    scenes.refuse_blocked_scripts()
    return current_context().scene


def save_as(path: Path) -> None:
    path.unlink(missing_ok=True)  # it is our own partial file, of which Blender would keep a .blend1
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(path))
    except RuntimeError as error:
        raise HaloError(f"Blender could not save: {blender_says(error)}") from None


def set_size(scene: Scene, size: tuple[int, int]) -> None:
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.resolution_percentage = 100


def _split(assignment: str) -> tuple[str, str]:
    name, equals, text = assignment.partition("=")
    if not equals:
        raise HaloError(f"--set takes NAME=VALUE, not {brief(assignment)}.")
    return name.strip(), text


def _assign(name: str, text: str) -> None:
    """Set NAME on every effect that has it, or OBJECT.NAME on one."""
    owner, _, name = name.rpartition(".")
    everything = runtime.lives()
    if not everything:
        raise HaloError("The file holds no Halo FX effect, so there is nothing to --set.")
    lives = [live for live in everything if live.obj.name == owner or not owner]
    if not lives:
        raise unknown("effect", owner, [live.obj.name for live in everything])
    declared: list[Setting] = [setting for live in lives for setting in live.effect.settings]
    find(declared, name)
    for live in lives:
        if live.effect.accepts(name):
            create.change(live.obj, {name: find(live.effect.settings, name).parse(text)})

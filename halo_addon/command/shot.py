"""Gets the scene that a command works on: a preset on its stage, or a .blend."""

from collections.abc import Mapping, Sequence
from typing import Any

import bpy

from ..blender import create, library, links, runtime, shading, stage
from ..effects.presets import Preset
from ..model.errors import HaloError, brief, unknown
from ..model.settings import Setting, find


def is_blend(source: str) -> bool:
    return source.lower().endswith(".blend")


def open_shot(source: str, assignments: Sequence[str], size: tuple[int, int] | None = None) -> Any:
    """The scene, at the frame that a still should show."""
    pairs = [_split(assignment) for assignment in assignments]
    if is_blend(source):
        scene = from_blend(source)
        for name, text in pairs:
            _assign(name, text)
        if size:
            set_size(scene, size)
        return scene
    preset = library.load(source)
    return from_preset(preset, {name: find(preset.effect.settings, name).parse(text) for name, text in pairs}, size)


def from_preset(preset: Preset, settings: Mapping[str, Any], size: tuple[int, int] | None = None) -> Any:
    preset.effect.complete({**preset.settings, **settings})
    scene = stage.empty_scene(preset.stage)
    if size:
        set_size(scene, size)
    effect = create.add(preset, settings)
    shading.prepare_scene(scene)
    stage.aim_camera(scene, preset.stage, [effect])
    return scene


def from_blend(source: str) -> Any:
    path = links.existing_file(source)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise HaloError(f"{path}: {blender_says(error)}") from None
    return bpy.context.scene


def set_size(scene: Any, size: tuple[int, int]) -> None:
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.resolution_percentage = 100


def blender_says(error: RuntimeError) -> str:
    return " ".join(str(error).split()).removeprefix("Error: ")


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
        if live.effect.has(name):
            setting = find(live.effect.settings, name)
            create.change(live.obj, setting, setting.parse(text))

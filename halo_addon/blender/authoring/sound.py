"""Reads sound files, and lays one under the scene."""

from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Scene

from ...arrays import Array
from ...core.errors import HaloError
from ...sound.spectrum import RATE
from .. import compat, paths

MAX_SECONDS = 1800


def samples(path: Path) -> Array:
    """Mono, at RATE."""
    try:
        import aud
    except ImportError:
        raise HaloError(f"{path}: This Blender was built without audio, and cannot read sound files.") from None
    sound: Any = aud.Sound(str(path))  # pyright: ignore
    try:
        rate = sound.specs[0]
        if sound.length > MAX_SECONDS * rate:
            raise HaloError(f"{path}: It lasts {sound.length / rate:.0f} s; the limit is {MAX_SECONDS} s.")
        data = sound.rechannel(1).resample(RATE).data() if sound.length else np.zeros(0)
    except aud.error:  # pyright: ignore
        raise HaloError(f"{path}: It is not a sound that Blender can read.") from None
    if not data.size:
        raise HaloError(f"{path}: It holds no sound.")
    return np.nan_to_num(data.reshape(-1))


def strip_start(scene: Scene, path: Path) -> float | None:
    """The frame at which the scene already starts to play this file, if it does."""
    strips = compat.all_strips(scene.sequence_editor) if scene.sequence_editor else ()
    playing = (strip for strip in strips if strip.type == "SOUND" and paths.file_of(strip.sound) == path.resolve())
    return next((compat.strip_start(strip) for strip in playing), None)


def play_in_scene(scene: Scene, path: Path, frame: int) -> None:
    strips = compat.strips(scene.sequence_editor_create())
    strips.new_sound(path.name, str(path), min(max((strip.channel for strip in strips), default=0) + 1, 127), frame)

"""Reads sound files, finds where the sequencer plays one, and lays one under the scene."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Scene

from ...arrays import Array
from ...core.errors import HaloError
from ...sound.spectrum import RATE
from .. import compat, paths
from ..context import fps_of

MAX_SECONDS = 1800


class Span(NamedTuple):
    """The frames in which one strip plays its part of a sound."""

    first: float
    stop: float
    zero: float  # the frame at which the whole sound would begin
    fps: float

    def frame(self, seconds: Any) -> Any:
        return self.zero + seconds * self.fps

    def seconds(self, frame: Any) -> Any:
        return (frame - self.zero) / self.fps

    def holds(self, frame: Any) -> Any:
        return (self.first <= frame) & (frame < self.stop)


def samples(path: Path) -> Array:
    """Mono, at RATE."""
    try:
        import aud
    except ImportError:
        raise HaloError(f"{path}: This Blender was built without audio, and cannot read sound files.") from None
    sound: Any = aud.Sound(str(path))  # pyright: ignore
    try:
        if (seconds := sound.length / sound.specs[0]) > MAX_SECONDS:
            raise HaloError(f"{path}: It lasts {seconds:.0f} s; the limit is {MAX_SECONDS} s.")
        data = sound.rechannel(1).resample(RATE).data() if sound.length else np.zeros(0)
    except aud.error:  # pyright: ignore
        raise HaloError(f"{path}: It is not a sound that Blender can read.") from None
    if not data.size:
        raise HaloError(f"{path}: It holds no sound.")
    return np.nan_to_num(data.reshape(-1), posinf=0, neginf=0)


def strips_of(scene: Scene, path: Path) -> list[Any]:
    strips = compat.all_strips(scene.sequence_editor) if scene.sequence_editor else ()
    return [strip for strip in strips if strip.type == "SOUND" and paths.file_of(strip.sound) == path.resolve()]


def spans(scene: Scene, path: Path) -> list[Span]:
    """Where the scene plays the file, or would once `play_in_scene` has added it.

    A muted strip is a gap, unless all are muted, as someone does to work in silence.
    """
    strips, fps = strips_of(scene, path), fps_of(scene)
    if any(len(strip.retiming_keys) for strip in strips):
        raise HaloError(
            f"{path}: Its strip is retimed. Reset the retiming, or render the sound to a file and use that."
        )
    playing = [strip for strip in strips if not _is_muted(strip, scene)] or strips
    return sorted(_span(strip, fps) for strip in playing) or [Span(scene.frame_start, math.inf, scene.frame_start, fps)]


def _span(strip: Any, fps: float) -> Span:
    zero = compat.strip_start(strip) - compat.strip_trim(strip) + strip.sound_offset * fps
    first, stop = compat.strip_range(strip)
    while strip := strip.parent_meta():
        first, stop = max(first, compat.strip_range(strip)[0]), min(stop, compat.strip_range(strip)[1])
    return Span(first, stop, zero, fps)


def _is_muted(strip: Any, scene: Scene) -> bool:
    meta = strip.parent_meta()
    channels: Any = (meta or scene.sequence_editor).channels  # pyright: ignore[reportOptionalMemberAccess]
    return strip.mute or channels[strip.channel].mute or bool(meta and _is_muted(meta, scene))


def play_in_scene(scene: Scene, path: Path) -> Any:
    """From the scene's first frame, unless a strip already plays it. Returns Blender's Sound."""
    if not (found := strips_of(scene, path)):
        strips = compat.strips(scene.sequence_editor_create())
        channel = min(max((strip.channel for strip in strips), default=0) + 1, 127)
        found = [strips.new_sound(path.name, str(path), channel, scene.frame_start)]
    return found[0].sound

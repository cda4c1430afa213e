"""A show's music: where its beats fall in the scene, and the shells following its strips as they are edited."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.errors import HaloError
from ...effects.directing.pacing import Beat
from ...sound import beats, onsets
from .. import paths
from ..authoring import sound
from ..authoring.sound import Span
from . import handle as handles

SOUND, SPANS = "halo_fx_sound", "halo_fx_spans"  # on the handle: Blender's Sound, and where it was last seen to play
PLACE = "halo_fx_in_sound"  # on a shell: its second of the sound, the frame that this came to, and whether it is heard
CUT = "halo_fx_cut"  # on a shell that is hidden, because its part of the sound no longer plays


def beats_in_scene(scene: Scene, path: Path, tempo: float, accents: bool) -> list[Beat]:
    spans, heard = sound.spans(scene, path), onsets.measure(sound.samples(path))
    seconds = beats.accents(heard) if accents else beats.beats(heard, tempo)
    if not len(seconds):
        count = 0 if accents else len(beats.accents(heard))
        offer = f" Set 'timing' to ACCENTS to burst on its {count} accents, or give its 'tempo'." if count > 1 else ""
        raise HaloError(f"{path}: No {'accents' if accents else 'beats'} can be heard in it.{offer}")
    found, (loud, hard) = dict[float, Beat](), beats.strengths(heard, seconds)
    for span in spans:
        frames = np.round(span.frame(seconds))
        for beat in np.column_stack([frames, loud, hard])[span.holds(frames)].tolist():
            found[beat[0]] = Beat(*beat)
    if not found:
        raise HaloError(f"{path}: None of its beats lies in the part that the sequencer plays.")
    return sorted(found.values())


def attach(handle: Object, scene: Scene, path: Path) -> None:
    handle[SOUND] = sound.play_in_scene(scene, path)
    handle[SPANS] = _flat(sound.spans(scene, path))


def _flat(spans: Sequence[Span]) -> list[float]:
    return [float(number) for span in spans for number in span]


def follow(handle: Object, scene: Scene) -> bool:
    """Keep each shell at its instant of the sound. Returns whether the strips had changed."""
    path = paths.file_of(handle[SOUND])
    if not (path and sound.strips_of(scene, path)):
        return False
    try:
        spans = sound.spans(scene, path)
    except HaloError:  # while a strip is retimed, the show stays where it is
        return False
    if _flat(spans) == (old := list(handle[SPANS])):
        return False
    before = [Span(*old[at : at + len(Span._fields)]) for at in range(0, len(old), len(Span._fields))]
    for shell in handles.shells_of(handle):
        _move(shell, before, spans)
    handle[SPANS] = _flat(spans)
    return True


def _move(shell: Any, before: Sequence[Span], spans: Sequence[Span]) -> None:
    """A cue outside the music, such as a closing logo, keeps its distance from the nearest strip."""
    frame = handles.frame_of(shell)
    seconds, noted, is_heard = shell.get(PLACE, (0, None, 0))
    if noted != frame:
        span = min(before, key=lambda span: _outside(span, frame))
        seconds, is_heard = span.seconds(frame), span.holds(frame)

    def misfit(span: Span) -> tuple[float, float]:
        return _outside(span, round(span.frame(seconds))), abs(span.frame(seconds) - frame)

    span = min(spans, key=misfit)
    moved = span.frame(seconds)
    handles.write(shell, {"burst_frame": round(moved) if frame.is_integer() else moved})
    shell[PLACE] = seconds, handles.frame_of(shell), float(is_heard)
    if (is_cut := bool(is_heard) and not span.holds(round(moved))) != (CUT in shell):
        shell.hide_viewport = shell.hide_render = is_cut
        if shell.pop(CUT, None) is None:
            shell[CUT] = True


def _outside(span: Span, frame: float) -> float:
    return max(span.first - frame, frame - span.stop + 1, 0)

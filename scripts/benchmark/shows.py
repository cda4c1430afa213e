"""A directed show of 2,000 cues on three minutes of music, beside one of a tenth of both."""

import statistics
import tempfile
from pathlib import Path
from typing import NamedTuple

import bpy
from bpy.types import Object

from halo_addon import api
from halo_addon.blender import runtime
from halo_addon.command.terminal import hushed

from .music import looped
from .timing import OPTIONS, evaluate, fresh_scene, go_to, once, report, under, under_megabytes, within

FRAMES = 12


class Costs(NamedTuple):
    """In milliseconds, but for the file's bytes."""

    layout: float
    saving: float
    file: float
    removing: float


def _lay_out(folder: str, cues: int, seconds: float) -> tuple[list[Object], float]:
    """The time includes finding the beats, and Blender's first update."""
    music, shells = looped(folder, seconds), list[Object]()
    fresh_scene()
    return shells, once(lambda: (shells.extend(api.show(sound=music, shells=cues, width=400)), evaluate()))


def _costs(folder: str, cues: int, seconds: float) -> Costs:
    (shells, layout), path = _lay_out(folder, cues, seconds), Path(folder, f"{cues}.blend")
    go_to(round(seconds * 12))
    with hushed():
        saving = once(lambda: bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False))
    return Costs(layout, saving, path.stat().st_size, once(lambda: (api.remove(shells), evaluate())))


def _mean_frame(frames: range) -> float:
    """The mean counts the frames in which shells wake, which a median would hide."""
    go_to(frames[0] - 2)
    go_to(frames[0] - 1)
    return statistics.mean(once(lambda frame=frame: go_to(frame)) for frame in frames)


def _is_in_the_air(shell: Object, frames: range) -> bool:
    live = runtime.live_of(shell)
    first, last = live.frames_alive(live.reader.now())  # pyright: ignore[reportAttributeAccessIssue]
    return first <= frames[-1] and frames[0] <= last


def _playback(folder: str, cues: int, seconds: float) -> None:
    """Each is laid out afresh, so that neither finds its sparks thrown already."""
    frames, times, counts = range(middle := round(seconds * 12), middle + FRAMES), [], []
    for keeps_all in (True, False) * 2:
        shells, _ = _lay_out(folder, cues, seconds)
        api.remove(idle := [shell for shell in shells if not (keeps_all or _is_in_the_air(shell, frames))])
        times.append(_mean_frame(frames))
        counts.append(len(shells) - len(idle))
    case = f"Play a show of {counts[0]:,} cues, beside only the {counts[1]} in the air"
    within(case, min(times[::2]), min(times[1::2]), 1.5)


def run() -> None:
    cues, seconds = (40, 20) if OPTIONS.quick else (2000, 180)
    case = f"a show of {cues:,} cues"
    with tempfile.TemporaryDirectory() as folder:
        _lay_out(folder, 10, 8)  # loads the modules
        tenth, whole = _costs(folder, cues // 10, max(seconds / 10, 8)), _costs(folder, cues, seconds)
        under(f"Lay out {case} on {seconds} s of music", whole.layout, 5000)
        under_megabytes(f"The file of {case}, uncompressed", whole.file, 30)
        for name in ("layout", "saving", "removing"):
            within(f"{name.title()} of {case}, beside a tenth of them", getattr(whole, name), getattr(tenth, name), 12)
        (large, small), ratio = (f"{each.file / 1e6:.1f} MB" for each in (whole, tenth)), whole.file / tenth.file
        report(f"The file of {case}, beside a tenth", large, small, f"{ratio:.1f}× the size", "≤ 12×", ratio <= 12)
        _playback(folder, cues, seconds)


summary = run

"""The rows that engine.py has for each preset, in a few minutes: whatever is slow is estimated from a part."""

import statistics
from typing import Any, NamedTuple

import bpy

from halo_addon import api
from halo_addon.blender import compat

from . import engine
from .engine import OURS, SAMPLES, TINY, full_size, mean_light, staged, time_command, time_render
from .timing import OPTIONS, ROUNDS, go_to, report, within

CHECKED = "halo/gaussian"
SMALL, SMALLER = 20, 12  # percent of the full size, for a still and for each frame of a movie
CLIP = 12  # frames of our own movie

METHOD = (
    f"Cycles is timed at {TINY}% and at {SMALL}% of the size ({SMALLER}% for a movie), and extended by area.",
    f"EEVEE is timed at full size with 1 and 3 samples, and extended to {SAMPLES}. "
    "It is left out where Cycles is faster than EEVEE is on an empty scene.",
    f"The peer's movie is Cycles alone on {engine.SAMPLED_FRAMES} frames: its start-up, glow and encoding count as 0.",
    f"Our movie is the whole command on the middle {CLIP} frames. Only the least start-up is spread over the shot.",
    f"Each estimate is checked against a full run of {CHECKED}, and all are corrected if it would favour us.",
)


class Corrections(NamedTuple):
    """Factors for the estimates."""

    cycles: float
    eevee: float
    movie: float


def _cycles(percentage: int) -> float:
    tiny, small = (time_render("CYCLES", percentage=each) for each in (TINY, percentage))
    return tiny + max(small - tiny, 0) * (100**2 - TINY**2) / (percentage**2 - TINY**2)


def _eevee() -> float:
    one, three = (time_render(compat.EEVEE, samples=each) for each in (1, 3))
    return one + max(three - one, 0) * (SAMPLES - 1) / 2


def _frames() -> range:
    scene: Any = bpy.context.scene
    return range(scene.frame_start, scene.frame_end + 1)


def _our_movie(preset: str, start_up: float) -> float:
    """Milliseconds a frame. The preset is on its stage."""
    frames = _frames()
    clip = frames[max(len(frames) - CLIP, 0) // 2 :][:CLIP]
    taken = time_command(preset, full_size(), "--frames", f"{clip[0]}-{clip[-1]}")
    return (taken - start_up) / len(clip) + start_up / len(frames)


def _check(start_up: float) -> Corrections:
    staged(CHECKED)
    pairs = {
        "Cycles": (_cycles(SMALL), time_render("CYCLES")),
        "EEVEE": (_eevee(), time_render(compat.EEVEE)),
        "our movie": (_our_movie(CHECKED, start_up), time_command(CHECKED, full_size()) / len(_frames())),
    }
    for name, pair in pairs.items():
        within(f"Check: the estimate of {name} for {CHECKED}, beside a full run", *pair)
    cycles, eevee, movie = (full / estimate for estimate, full in pairs.values())
    return Corrections(min(cycles, 1), min(eevee, 1), max(movie, 1))


def run() -> None:
    for line in METHOD:
        report(f"Method: {line}", "")
    start_up = min(time_command(CHECKED, (16, 16), "--frames", "1") for _ in range(2))
    correct = _check(start_up)
    api.remove(staged(CHECKED)[1])
    empty = _eevee() * correct.eevee

    def still(preset: str) -> tuple[float, float, float]:
        scene, effect = staged(preset)
        ours, peers = time_render(OURS, ROUNDS), {}
        time_render(OURS, percentage=SMALL)
        our_light, peers["Cycles"] = mean_light(), _cycles(SMALL) * correct.cycles
        share = our_light / mean_light()
        if peers["Cycles"] > empty:
            peers["EEVEE"] = _eevee() * correct.eevee
        peer = engine.report_still(preset, ours, peers, share)
        engine.make_opaque(scene, effect)
        return ours, peer, _cycles(SMALLER) * correct.cycles

    def movie(preset: str) -> tuple[float, float]:
        staged(preset)
        peers = []
        for frame in engine.sampled(_frames()):
            go_to(frame)
            peers.append(_cycles(SMALLER) * correct.cycles)
        return _our_movie(preset, start_up) * correct.movie, statistics.mean(peers)

    presets = OPTIONS.presets or api.presets()
    engine.report_means({preset: still(preset) for preset in engine.of_particles(presets)}, list_opaque=False)
    engine.report_movies(movie, presets)

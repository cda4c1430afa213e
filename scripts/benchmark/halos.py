"""Playback, scrubbing, adding and removing, for the three halos."""

import random
import sys
from collections.abc import Iterable

from bpy.types import Object

from halo_addon import api

from . import halo_peers
from .halo_particles import watch
from .nodes import same_as, seconds_at, snapshot
from .timing import (
    MILLION,
    Played,
    evaluate,
    faster,
    fresh_scene,
    go_to,
    in_new_process,
    median,
    once,
    playback,
    playback_with,
    playback_with_bounds,
    played,
    report,
    sized,
    under,
    within,
)

HALOS = ("halo/gaussian", "halo/drift", "halo/gather")
FRAMES = range(130, 154)  # after the sweep-in, and while particles still travel under hover
FLIP = 128
TARGET = 2.5


def key_hover(halo: Object, flips: Iterable[int]) -> None:
    settings = api.settings(halo)
    for number, frame in enumerate((1, *flips)):
        settings.hover = bool(number % 2)
        settings.keyframe_insert("hover", frame=frame)


def _beside_peer(preset: str, hover: bool = False, **settings: object) -> Played:
    fresh_scene()
    halo = api.add(preset, **settings)
    if hover:
        key_hover(halo, [FLIP])
    ours, with_bounds, expected = playback(FRAMES), playback_with_bounds(halo, FRAMES), snapshot(halo, FRAMES[-1])
    particles = watch(preset, **settings)
    fresh_scene()
    same_as(expected, FRAMES[-1], lambda: halo_peers.stateless(particles, seconds_at(FLIP) if hover else None))
    return Played(ours, with_bounds, playback(FRAMES))


def _playback() -> None:
    counts = sized(100_000), sized(MILLION)
    for preset in HALOS:
        for hover in (False, True):
            name = f"Play {preset}{', hover' if hover else ''}"
            small = _beside_peer(preset, hover)
            within(f"{name}, preset size", small.ours, small.peer, 1.5)
            within(f"{name}, preset size, bounds recomputed", small.with_bounds, small.peer)
            for count in counts:
                played(f"{name}, {count:,} points", _beside_peer(preset, hover, count=count), TARGET)
        for count in counts:
            name = f"Play {preset}, {count:,} points"
            played(f"{name}, turbulence", _beside_peer(preset, count=count, turbulence=1), TARGET)
            played(f"{name}, trails", _beside_peer(preset, count=count // 8, trail_steps=7), TARGET)


def _floor(count: int, frames: range = FRAMES) -> float:
    fresh_scene()
    return playback_with(halo_peers.only_writing(count), frames)


def _other_ways(count: int) -> None:
    fresh_scene()
    api.add(HALOS[0], count=count)
    case, ours, particles = f"Play {HALOS[0]}, {count:,} points", playback(FRAMES), watch(HALOS[0], count=count)
    fresh_scene()
    halo_peers.simulation_zone(particles)
    faster(f"{case}, beside a simulation zone", ours, median(go_to, range(1, 16)))
    fresh_scene()
    halo_peers.legacy_particles(count)
    faster(f"{case}, beside legacy particles", ours, median(go_to, range(1, 8)))
    within(f"{case}, beside only writing the array", ours, _floor(count))


def _scrubbing(preset: str, count: int) -> None:
    chance = random.Random(1)
    fresh_scene()
    key_hover(api.add(preset, count=count), sorted(chance.sample(range(2, 2400), 100)))
    go_to(2400)
    jumping = playback([chance.randrange(1, 2400) for _ in range(60)])
    case = f"Jump to a random frame of {preset}, {count:,} points, 100 hover keys, beside playing"
    within(case, jumping, playback(range(1000, 1200)), 2)


def _add(preset: str, count: int) -> float:
    fresh_scene()
    return once(lambda: (api.add(preset, count=count), evaluate()))


def _tenfold_playback(preset: str, count: int) -> None:
    _add(preset, 10 * count)
    ten = playback(FRAMES[:8])
    _add(preset, count)
    within(f"Play {preset}, {10 * count:,} points beside {count:,}", ten, playback(FRAMES), 12)


_MEMORY = """
api.add({preset!r})
before = peak()
api.add({preset!r}, count={count})
for frame in range(5): bpy.context.scene.frame_set(frame)
result = (peak() - before) / {count}
"""


def _adding(preset: str, count: int) -> None:
    one, ten = (sorted(_add(preset, each) for _ in range(3))[1] for each in (count, 10 * count))
    under(f"Add {preset}, {count:,} points", one, 1000)
    within(f"Add {preset}, {10 * count:,} points beside {count:,}", ten, one, 12)
    if sys.platform == "linux":
        size = in_new_process(_MEMORY.format(preset=preset, count=count))
        report(f"Peak memory a particle of {preset}", f"{size:.0f} bytes", target="≤ 150", met=size <= 150)


def _removing() -> None:
    def remove(count: int, as_list: bool) -> float:
        fresh_scene()
        halos = [api.add(HALOS[0]) for _ in range(count)]
        evaluate()
        return once(lambda: ([api.remove(each) for each in ([halos] if as_list else halos)], evaluate()))

    few, many = sized(300), sized(900)
    for way, as_list in (("one by one", False), ("as one list", True)):
        within(f"Remove {many} halos {way}, beside {few}", remove(many, as_list), remove(few, as_list), 3.6)


def summary() -> None:
    count = sized(MILLION)
    for preset in HALOS:
        played(f"Play {preset}, {count:,} points", _beside_peer(preset, count=count), TARGET)
    _tenfold_playback(HALOS[0], count)
    _removing()


def run() -> None:
    count = sized(MILLION)
    _playback()
    _other_ways(sized(100_000))
    _other_ways(count)
    for preset in HALOS:
        _scrubbing(preset, count)
        _adding(preset, count)
        _tenfold_playback(preset, count)
    within(
        f"Only write the array, {10 * count:,} points beside {count:,}", _floor(10 * count, FRAMES[:8]), _floor(count)
    )
    _removing()

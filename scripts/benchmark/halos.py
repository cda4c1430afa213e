"""Playback, scrubbing, sliders and adding, for the three halos."""

import random
import subprocess
import sys
from typing import Any

from halo_addon import api
from halo_addon.blender import runtime

from . import halo_peers
from .nodes import FPS, same_as, snapshot
from .timing import evaluate, faster, fresh_scene, go_to, median, once, playback, playback_with, report, under, within

HALOS = ("halo/gaussian", "halo/drift", "halo/gather")
FRAMES = range(130, 154)  # after the sweep-in, and while particles still travel under hover
FLIP = 128
MILLION = 1_000_000


def key_hover(halo: Any, flips: Any) -> None:
    settings = api.settings(halo)
    for number, frame in enumerate((1, *flips)):
        settings.hover = bool(number % 2)
        settings.keyframe_insert("hover", frame=frame)


def inner_kernel(obj: Any) -> tuple[Any, Any]:
    live = runtime.live_of(obj)
    values = live.reader.read(obj)
    kernel: Any = live.drawings.ready(live.reader.now()).kernel
    return getattr(kernel, "_kernel", kernel), values


def beside_peer(preset: str, hover: bool = False, **settings: Any) -> tuple[float, float]:
    fresh_scene()
    halo = api.add(preset, **settings)
    if hover:
        key_hover(halo, [FLIP])
    ours, expected = playback(FRAMES), snapshot(halo, FRAMES[-1])
    kernel, values = inner_kernel(halo)
    fresh_scene()
    same_as(expected, FRAMES[-1], lambda: halo_peers.stateless(kernel, values, (FLIP - 1) / FPS if hover else None))
    return ours, playback(FRAMES)


def _playback() -> None:
    for preset in HALOS:
        for hover in (False, True):
            name = f"{preset}{', hover' if hover else ''}"
            within(f"{name}, preset size", *beside_peer(preset, hover), 1.5)
            for count in (100_000, MILLION):
                faster(f"{name}, {count:,}", *beside_peer(preset, hover, count=count), 3)
        for count in (100_000, MILLION):
            faster(f"{preset}, turbulence, {count:,}", *beside_peer(preset, count=count, turbulence=1), 2)
            faster(f"{preset}, trails, {count:,}", *beside_peer(preset, count=count // 8, trail_steps=7), 2)


def _floor(count: int, frames: range = FRAMES) -> float:
    fresh_scene()
    return playback_with(halo_peers.only_writing(count), frames)


def _other_ways() -> None:
    for count in (100_000, MILLION):
        fresh_scene()
        kernel, values = inner_kernel(api.add(HALOS[0], count=count))
        ours = playback(FRAMES)
        fresh_scene()
        halo_peers.simulation_zone(kernel, values)
        faster(f"{HALOS[0]}, {count:,}, beside a simulation zone", ours, median(go_to, range(1, 16)))
        fresh_scene()
        halo_peers.legacy_particles(count)
        faster(f"{HALOS[0]}, {count:,}, beside legacy particles", ours, median(go_to, range(1, 8)))
        within(f"{HALOS[0]}, {count:,}, beside only writing the array", ours, _floor(count))


def _scrubbing() -> None:
    chance = random.Random(1)
    for preset in HALOS:
        fresh_scene()
        key_hover(api.add(preset, count=MILLION), sorted(chance.sample(range(2, 2400), 100)))
        go_to(2400)
        jumps = [chance.randrange(1, 2400) for _ in range(60)]
        within(
            f"{preset}, 1,000,000, 100 flips: a random frame beside playback",
            playback(jumps),
            playback(range(1000, 1200)),
            2,
        )


_MEMORY = """
import bpy, halo_addon
from halo_addon import api
halo_addon.register()
api.add({preset!r})
def peak(): return int(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1]) * 1024
before = peak()
api.add({preset!r}, count=1_000_000)
for frame in range(5): bpy.context.scene.frame_set(frame)
print("bytes", (peak() - before) / 1e6)
"""


def _adding() -> None:
    def add(preset: str, count: int) -> float:
        fresh_scene()
        return once(lambda: (api.add(preset, count=count), evaluate()))

    for preset in HALOS:
        one, ten = (sorted(add(preset, count) for _ in range(3))[1] for count in (MILLION, 10 * MILLION))
        under(f"{preset}: add 1,000,000", one, 1000)
        within(f"{preset}: add 10,000,000 beside 1,000,000", ten, one, 12)
        if sys.platform == "linux":
            printed = subprocess.check_output([sys.executable, "-c", _MEMORY.format(preset=preset)], text=True)
            size = float(printed.split("bytes")[1].split()[0])
            report(f"{preset}: peak memory a particle", f"{size:.0f} bytes", target="≤ 150", met=size <= 150)
        ten_played = playback(FRAMES[:8])
        add(preset, MILLION)
        within(f"{preset}: play 10,000,000 beside 1,000,000", ten_played, playback(FRAMES), 12)
    within("only writing the array: 10,000,000 beside 1,000,000", _floor(10 * MILLION, FRAMES[:8]), _floor(MILLION))


def run() -> None:
    _playback()
    _other_ways()
    _scrubbing()
    _adding()

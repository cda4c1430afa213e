"""The sea beside Geometry Nodes' Noise Texture, and the shockwave's sparks beside their twin."""

from typing import Any

import numpy as np

from halo_addon import api
from halo_addon.blender import runtime
from halo_addon.kernels import shockwave

from .nodes import Peer, same_as, snapshot
from .timing import faster, fresh_scene, playback

FRAMES = range(2, 20)


def _sea(side: int, octaves: int) -> tuple[float, float]:
    fresh_scene()
    obj = api.add("sea/classic", rows=side, columns=side, octaves=octaves)
    ours, grid = playback(FRAMES), snapshot(obj, 1) * (1, 1, 0)
    fresh_scene()
    peer = Peer.of_points(side * side)
    flat = peer.stored(grid)
    inputs = {"Vector": flat + peer.seconds * (0.125, 0.075, 0), "Scale": 1.0, "Detail": octaves - 1.0}
    noise = peer.node("ShaderNodeTexNoise", inputs, noise_dimensions="2D")[0]
    peer.finish(peer.moved(peer.vector("MULTIPLY_ADD", noise, (0, 0, 1), flat)))
    return ours, playback(FRAMES)


def _sparks(points: int) -> tuple[float, float]:
    fresh_scene()
    obj = api.add("shockwave/nova", sparks=points // 8, burst_frame=1)
    ours, expected = playback(FRAMES), snapshot(obj, FRAMES[-1])
    live: Any = runtime.live_of(obj)
    kernel, values, peer = (
        live.drawings.ready(live.reader.now()).kernel,
        live.reader.read(obj),
        Peer(live.obj.data.copy()),
    )
    api.remove(obj)
    ends = peer.stored(np.pad(kernel._ends, (12, 0)).reshape(-1, 3))
    along = peer.stored(np.pad(np.resize(kernel._along[::3], kernel.count - 4), (4, 0)))
    left = float(np.exp(-shockwave.DRAG))
    gone = [
        peer.math("DIVIDE", peer.seconds - lag, values.spark_life, clamp=True) * shockwave.DRAG
        for lag in (0, shockwave.STREAK)
    ]
    flown, before = (
        (1 - peer.math("EXPONENT", each * -1) - each * left) / (1 - left - shockwave.DRAG * left) for each in gone
    )
    streak = flown - before + 2 * values.particle_size / values.size
    position = ends * peer.math("MULTIPLY_ADD", along, streak, flown)
    same_as(expected, FRAMES[-1], lambda: peer.finish(peer.moved(position)))
    return ours, playback(FRAMES)


def run() -> None:
    faster("sea/classic, preset size", *_sea(200, 1))
    faster("sea/classic, 100,000", *_sea(317, 1), 2)
    faster("sea/classic, 1,000,000", *_sea(1000, 1), 10)
    faster("sea/classic, 1,000,000, 3 octaves", *_sea(1000, 3), 2)
    faster("sea/classic, 4,000,000", *_sea(2000, 1), 2)
    for points in (100_000, 1_000_000):
        faster(f"shockwave/nova, {points:,}", *_sparks(points), 2)

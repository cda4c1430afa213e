"""The sea beside Geometry Nodes' Noise Texture, and the shockwave's sparks beside their twin."""

from typing import Any

import numpy as np

from halo_addon import api
from halo_addon.kernels import flight, shockwave

from .nodes import Peer, same_as, seconds_at, snapshot, values_of
from .timing import MILLION, Played, fresh_scene, playback, playback_with_bounds, played, sized, sized_side

FRAMES, BETWEEN = range(2, 20), 10


def _sea(side: int, octaves: int = 1, target: float = 10) -> None:
    fresh_scene()
    obj = api.add("sea/classic", rows=side, columns=side, octaves=octaves)
    ours, grid = (playback(FRAMES), playback_with_bounds(obj, FRAMES)), snapshot(obj, 1) * (1, 1, 0)
    fresh_scene()
    peer = Peer.of_points(side * side)
    flat = peer.stored(grid)
    inputs = {"Vector": flat + peer.seconds * (0.125, 0.075, 0), "Scale": 1.0, "Detail": octaves - 1.0}
    noise = peer.node("ShaderNodeTexNoise", inputs, noise_dimensions="2D")[0]
    peer.finish(peer.moved(peer.vector("MULTIPLY_ADD", noise, (0, 0, 1), flat)))
    case = f"Play sea/classic, {side * side:,} points{f', {octaves} octaves' * (octaves > 1)}"
    played(case, Played(*ours, playback(FRAMES)), target)


def _sparks(points: int) -> None:
    fresh_scene()
    obj = api.add("shockwave/nova", sparks=points // 8, burst_frame=1)
    ours, values = (playback(FRAMES), playback_with_bounds(obj, FRAMES)), values_of(obj)
    first, between, last = (snapshot(obj, frame) for frame in (FRAMES[0], BETWEEN, FRAMES[-1]))
    first[:4] = between[:4] = last[:4] = 0  # the ring's own quad, which the peer is spared
    data: Any = obj.data
    peer, least_streak = Peer(data.copy()), 2 * values.particle_size / values.size
    api.remove(obj)

    # A corner is at `end * (flown + along * streak)`, so two frames tell its `end` and its `along`.
    seconds = seconds_at(FRAMES[0]), seconds_at(FRAMES[-1])
    now, then = (
        flight.spread(np.array(seconds) - lag, values.spark_life, shockwave.DRAG) for lag in (0, shockwave.STREAK)
    )
    weights = np.linalg.inv(np.column_stack([now, now - then + least_streak]))
    end, stretch = np.tensordot(weights, np.stack([first, last]), 1)
    ends, along = peer.stored(end), peer.stored((stretch * end).sum(axis=1) / np.square(end).sum(axis=1).clip(1e-12))
    left = float(np.exp(-shockwave.DRAG))
    gone = [
        peer.math("DIVIDE", peer.seconds - lag, values.spark_life, clamp=True) * shockwave.DRAG
        for lag in (0, shockwave.STREAK)
    ]
    flown, before = (
        (1 - peer.math("EXPONENT", each * -1) - each * left) / (1 - left - shockwave.DRAG * left) for each in gone
    )
    position = ends * peer.math("MULTIPLY_ADD", along, flown - before + least_streak, flown)
    same_as(between, BETWEEN, lambda: peer.finish(peer.moved(position)))
    played(f"Play shockwave/nova, {points:,} points", Played(*ours, playback(FRAMES)), 1)


def summary() -> None:
    _sea(sized_side(1000))


def run() -> None:
    _sea(200, target=0)
    for side, octaves in ((317, 1), (1000, 1), (1000, 3), (2000, 1)):
        _sea(sized_side(side), octaves)
    for points in (100_000, MILLION):
        _sparks(sized(points))

"""Building and playing fireworks and shows."""

import math
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from halo_addon import api
from halo_addon.blender import runtime
from halo_addon.blender.nodes.graph import Wire
from halo_addon.blender.particles.canvas import AttributeCanvas
from halo_addon.command.terminal import hushed
from halo_addon.core.effect import Values
from halo_addon.kernels import flight
from halo_addon.kernels.mixing import scale_and_shift

from .nodes import FPS, Peer, same_as, seconds_at, snapshot, values_of
from .timing import (
    MILLION,
    Played,
    attribute,
    evaluate,
    faster,
    fresh_scene,
    go_to,
    in_new_process,
    once,
    playback,
    playback_with,
    playback_with_bounds,
    played,
    sized,
    sized_side,
    under,
    under_megabytes,
    within,
)

SPREADING, SINKING = range(2, 20), range(46, 70)


def photo(folder: str, size: int) -> str:
    image: Any = bpy.data.images.new("Photo", size, size)
    pixels = np.random.default_rng(size).uniform(0.3, 1, (size, size, 4)).astype(np.float32)
    pixels[..., 3] = 1
    image.pixels.foreach_set(pixels.ravel())
    image.save(filepath=(path := str(Path(folder, f"{size}.png"))))
    return path


def _flown(peer: Peer, seconds: Wire, values: Values) -> Wire:
    gone = peer.math("DIVIDE", seconds, values.spread_time, clamp=True) * values.drag
    left = float(np.exp(-values.drag))
    return (1 - peer.math("EXPONENT", gone * -1) - gone * left) / (1 - left - values.drag * left)


def _sunk(peer: Peer, seconds: Wire, values: Values) -> Wire:
    gone = peer.math("MAXIMUM", seconds, 0) * flight.FALL_DRAG
    return (gone + peer.math("EXPONENT", gone * -1) - 1) * (-values.gravity / flight.FALL_DRAG**2)


def _twin(firework: Object, frames: range, holds: bool) -> Object:
    """Takes the firework's place, with only the terms that these frames need. It learns them from its points.

    A firework that `holds` scatters while it spreads, and sinks only after its hold. A shell sinks from the start.
    """
    values, seen = values_of(firework), snapshot(firework, frames[len(frames) // 2])
    delay = attribute(firework, "trail") * values.trail_time
    age = seconds_at(frames[len(frames) // 2]) - delay.astype(float)[:, None]
    data: Any = firework.data
    peer = Peer(data.copy())
    # With no gravity and a long hold, every spark comes to rest at its place in the formed burst.
    api.change(firework, gravity=0, hold_time=10)
    formed = snapshot(firework, math.ceil((values.spread_time + values.trail_time) * FPS) + 1)
    api.remove(firework)

    share = flight.spread(age, values.spread_time, values.drag)
    seconds = peer.seconds - peer.stored(delay) if values.trail_steps else peer.seconds
    flown, wait = _flown(peer, seconds, values), holds * (values.spread_time + values.hold_time)
    if holds and frames is SPREADING:
        weight, weight_then = flown * (1 - flown) * (0.4 * values.scatter), share * (1 - share) * 0.4 * values.scatter
    else:
        weight, weight_then = _sunk(peer, seconds - wait, values), -flight.fall(age - wait, values.gravity)
    # A spark that has hardly begun to sink or to scatter gives no reading, and sinks as the average one does.
    way = np.tile((0.0, 0.0, 1.0), (len(seen), 1))
    np.divide(seen - formed * share, weight_then, out=way, where=abs(weight_then) > 1e-5)
    position = peer.vector("MULTIPLY_ADD", peer.stored(way), weight, peer.stored(formed) * flown)
    return peer.finish(peer.moved(position))


def _beside_peer(preset: str, frames: range, **settings: object) -> Played:
    fresh_scene()
    clean = {"realistic": False} if preset == "firework/willow" else {}  # the flight that the peer has
    obj = api.add(preset, burst_frame=1, launch_height=0, light=0, **clean, **settings)
    ours, with_bounds, expected = playback(frames), playback_with_bounds(obj, frames), snapshot(obj, frames[-1])
    same_as(expected, frames[-1], lambda: _twin(obj, frames, holds=preset != "firework/willow"), 0.02)
    return Played(ours, with_bounds, playback(frames))


def _floors(name: str, preset: str, **settings: object) -> None:
    """Handlers that do no more than copy a ready array, or the two passes of a spreading burst."""
    ours, _, peer = _beside_peer(preset, SPREADING, **settings)
    twin_object: Any = bpy.data.objects["Peer"]
    data, ready = twin_object.data, snapshot(twin_object, 9)
    twin_object.modifiers.clear()
    canvas, shift = AttributeCanvas(len(ready), data), np.ones(32_768, np.float32)

    def copy(*_: object) -> None:
        data.attributes["position"].data.foreach_set("vector", ready.ravel())
        data.update_tag()

    def scale(*_: object) -> None:
        with canvas.opened(exact_bounds=False):
            scale_and_shift(ready.ravel(), 0.5, shift, canvas["position"].ravel())

    within(f"{name}, beside only writing the array", ours, playback_with(copy, SPREADING))
    faster(f"{name}: its arithmetic alone, with no modifier, beside the peer", playback_with(scale, SPREADING), peer)


def _picture(folder: str, size: int, name: str, frames: range) -> None:
    times = _beside_peer("firework/picture", frames, picture=photo(folder, size), columns=size)
    played(f"Play firework/picture, {size}×{size}, {name}", times, 1)


def _build_picture(folder: str, size: int) -> float:
    path, times = photo(folder, size), []
    for _ in range(3):
        fresh_scene().frame_current = 40
        times.append(once(lambda: (api.add("firework/picture", picture=path, columns=size), evaluate())))
    return statistics.median(times)


def _willow(points: int) -> None:
    times = _beside_peer("firework/willow", SINKING, count=points // 100, trail_steps=99)
    played(f"Play firework/willow, {points:,} points, realistic off", times, 1)
    fresh_scene()
    api.add("firework/willow", burst_frame=1, launch_height=0, count=points // 100, trail_steps=99)
    within(f"Play firework/willow, {points:,} points, beside realistic off", playback(SINKING), times.ours)


def _model(points: int) -> None:
    played(f"Play firework/model, {points:,} points", _beside_peer("firework/model", SPREADING, count=points), 1)


def _show(name: str, sources: tuple[str, ...], interval: float) -> None:
    fresh_scene()
    shells, count = list[Object](), sized(500)
    laying_out = once(lambda: shells.extend(api.show(sources, shells=count, interval=interval)))
    under(f"Lay out a show of {count} {name}", laying_out, 10_000)
    frames = range(4 * count, 4 * count + 9)
    whole = playback(frames)
    api.remove([each for each in shells if not any(len(snapshot(each, frame)) for frame in (frames[0], frames[-1]))])
    within(f"Play a show of {count} {name}, beside the {len(runtime.lives())} in the air", whole, playback(frames), 2)


_PEONIES = """
api.show("firework/peony", shells={count}, interval={interval})
for frame in range({frames.start}, {frames.stop}): bpy.context.scene.frame_set(frame)
result = peak()
"""


def _peonies(folder: str) -> None:
    """A shell allocates its points when it wakes. The median frame hides that, and so would a second round."""
    count, interval, path = sized(1000), 0.4, Path(folder, "peonies.blend")
    case, frames = f"Show of {count:,} peonies", range(4 * count, 4 * count + 240)
    fresh_scene()
    api.show("firework/peony", shells=count, interval=interval)
    go_to(frames[0] - 1)
    times = [once(lambda frame=frame: go_to(frame)) for frame in frames]
    within(f"{case}: the mean frame of playback, beside the median", statistics.mean(times), statistics.median(times))
    with hushed():
        bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False)
    under_megabytes(f"{case}: the file, uncompressed", path.stat().st_size, 30)
    if sys.platform == "linux":
        peak = in_new_process(_PEONIES.format(count=count, interval=interval, frames=frames))
        under_megabytes(f"{case}: peak memory, Blender's own included", peak, 600)


def summary() -> None:
    _willow(sized(MILLION))
    with tempfile.TemporaryDirectory() as folder:
        _picture(folder, sized_side(256), "spreading", SPREADING)
        _peonies(folder)


def run() -> None:
    small, large = sized_side(256), sized_side(1024)
    with tempfile.TemporaryDirectory() as folder:
        for size in (small, large):
            _picture(folder, size, "spreading", SPREADING)
            _picture(folder, size, "sinking", SINKING)
        under(f"Add firework/picture, {small}×{small}", built := _build_picture(folder, small), 200)
        within(
            f"Add firework/picture, {large}×{large} beside {small}×{small}", _build_picture(folder, large), built, 16
        )
        case = f"Play firework/picture, {small}×{small}, spreading"
        _floors(case, "firework/picture", picture=photo(folder, small), columns=small)
        _peonies(folder)
    _floors(f"Play firework/model, {sized(100_000):,} points", "firework/model", count=sized(100_000))
    played("Play firework/willow, preset size, realistic off", _beside_peer("firework/willow", SINKING))
    for points in (sized(100_000), sized(MILLION)):
        _willow(points)
        _model(points)
    _show("classic shells", (), 0.55)
    _show("peonies", ("firework/peony",), 0.4)

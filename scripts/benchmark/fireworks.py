"""Building and playing fireworks, shows, and finding beats."""

import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from halo_addon import api
from halo_addon.blender import runtime
from halo_addon.blender.nodes.graph import Wire
from halo_addon.blender.particles.canvas import AttributeCanvas
from halo_addon.kernels import flight
from halo_addon.kernels.mixing import scale_and_shift

from .nodes import Peer, same_as, snapshot
from .timing import evaluate, faster, fresh_scene, once, playback, playback_with, under, within

SPREADING, SINKING = range(2, 20), range(46, 70)


def photo(folder: str, size: int) -> str:
    image: Any = bpy.data.images.new("Photo", size, size)
    pixels = np.random.default_rng(size).uniform(0.3, 1, (size, size, 4)).astype(np.float32)
    pixels[..., 3] = 1
    image.pixels.foreach_set(pixels.ravel())
    image.save(filepath=(path := str(Path(folder, f"{size}.png"))))
    return path


def _flown(peer: Peer, seconds: Wire, values: Any) -> Wire:
    gone = peer.math("DIVIDE", seconds, values.spread_time, clamp=True) * values.drag
    left = float(np.exp(-values.drag))
    return (1 - peer.math("EXPONENT", gone * -1) - gone * left) / (1 - left - values.drag * left)


def _sunk(peer: Peer, seconds: Wire, values: Any) -> Wire:
    gone = peer.math("MAXIMUM", seconds, 0) * flight.FALL_DRAG
    return (gone + peer.math("EXPONENT", gone * -1) - 1) * (-values.gravity / flight.FALL_DRAG**2)


def twin(kernel: Any, values: Any, data: Any, frames: range) -> Any:
    """The same points, with only the terms that these frames need."""
    peer = Peer(data)
    seconds = peer.seconds
    if kernel.copies > 1:
        seconds -= peer.stored(kernel._back.repeat(kernel._group_sizes, axis=1).ravel() * values.trail_time)
    flown = _flown(peer, seconds, values)
    position = peer.stored(kernel._formed.reshape(-1, 3)) * flown
    if kernel.holds and frames is SPREADING:
        position = peer.vector(
            "MULTIPLY_ADD",
            peer.stored(np.resize(kernel._aside, (kernel.count, 3))),
            flown * (1 - flown) * (0.4 * values.scatter),
            position,
        )
    else:
        downward = peer.stored(np.resize(kernel._sinks, (kernel.count, 1)) * (0, 0, 1))
        sunk = _sunk(peer, seconds - kernel.holds * (values.spread_time + values.hold_time), values)
        position = peer.vector("MULTIPLY_ADD", downward, sunk, position)
    return peer.finish(peer.moved(position))


def beside_peer(preset: str, frames: range, **settings: Any) -> tuple[float, float]:
    fresh_scene()
    obj = api.add(preset, burst_frame=1, launch_height=0, **settings)
    ours, expected = playback(frames), snapshot(obj, frames[-1])
    live: Any = runtime.live_of(obj)
    kernel, values, data = live.drawings.ready(live.reader.now()).kernel, live.reader.read(obj), live.obj.data.copy()
    api.remove(obj)
    same_as(expected, frames[-1], lambda: twin(kernel, values, data, frames), 0.02)
    return ours, playback(frames)


def _floors(name: str, preset: str, **settings: Any) -> None:
    """Handlers that do no more than copy a ready array, or the two passes of a spreading burst."""
    ours, peer = beside_peer(preset, SPREADING, **settings)
    twin_object: Any = bpy.data.objects["Peer"]
    data, ready = twin_object.data, snapshot(twin_object, 9)
    twin_object.modifiers.clear()
    canvas, shift = AttributeCanvas(len(ready), data), np.ones(32_768, np.float32)

    def copy(*_: Any) -> None:
        data.attributes["position"].data.foreach_set("vector", ready.ravel())
        data.update_tag()

    def scale(*_: Any) -> None:
        with canvas.opened(exact_bounds=False):
            scale_and_shift(ready.ravel(), 0.5, shift, canvas["position"].ravel())

    within(f"{name}, beside only writing the array", ours, playback_with(copy, SPREADING))
    faster(f"{name}: its arithmetic alone, with no modifier, beside the peer", playback_with(scale, SPREADING), peer)


def _pictures(folder: str) -> None:
    built = {}
    for size in (256, 1024):
        path, times = photo(folder, size), []
        for _ in range(3):
            fresh_scene().frame_current = 40
            times.append(
                once(lambda path=path, size=size: (api.add("firework/picture", picture=path, columns=size), evaluate()))
            )
        built[size] = sorted(times)[1]
        for name, frames in (("spreading", SPREADING), ("sinking", SINKING)):
            faster(
                f"firework/picture, {size}×{size}, {name}",
                *beside_peer("firework/picture", frames, picture=path, columns=size),
                2,
            )
    under("firework/picture: build 256×256", built[256], 200)
    within("firework/picture: build 1024×1024 beside 256×256", built[1024], built[256], 16)


def _shells() -> None:
    within("firework/willow, preset size", *beside_peer("firework/willow", SINKING))
    for points in (100_000, 1_000_000):
        faster(
            f"firework/willow, trails, {points:,}",
            *beside_peer("firework/willow", SINKING, count=points // 100, trail_steps=99),
            2,
        )
        faster(f"firework/model, {points:,}", *beside_peer("firework/model", SPREADING, count=points), 2)


def _show(name: str, sources: tuple[str, ...], interval: float) -> None:
    fresh_scene()
    shells: list[Any] = []
    under(
        f"show of {name}: lay out 500 shells",
        once(lambda: shells.extend(api.show(sources, shells=500, interval=interval))),
        10_000,
    )
    frames = range(2000, 2009)
    whole = playback(frames)
    for shell in shells:
        if not any(len(snapshot(shell, frame)) for frame in (frames[0], frames[-1])):
            api.remove(shell)
    within(f"show of {name}: 500 shells beside the {len(bpy.data.objects)} in the air", whole, playback(frames), 2)


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        _pictures(folder)
        _floors("firework/picture, 256×256, spreading", "firework/picture", picture=photo(folder, 256), columns=256)
    _floors("firework/model, 100,000", "firework/model", count=100_000)
    _shells()
    _show("the six classics", (), 0.55)
    _show("peonies", ("firework/peony",), 0.4)

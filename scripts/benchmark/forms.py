"""Morphs and dissolves beside Geometry Nodes twins that store all they can, and the time that matching takes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Object

from halo_addon import api
from halo_addon.blender.authoring import keys
from halo_addon.blender.nodes.graph import Wire
from halo_addon.kernels.forms import dissolve, front, morph
from halo_addon.kernels.forms.ways import Ways

from .nodes import Peer, same_as, snapshot, values_of
from .timing import (
    MILLION,
    Played,
    attribute,
    evaluate,
    fresh_scene,
    once,
    playback,
    playback_with_bounds,
    played,
    sized,
    under,
)

LAST, BETWEEN = 25, 12
FRAMES = range(2, LAST)
STILL = {"turbulence": 0, "spin": 0, "twinkle": 0}


def _keyed(setting: str, **settings: Any) -> tuple[Object, tuple[float, float]]:
    fresh_scene()
    obj = api.add("form/orb", **STILL | settings)
    keys.write(obj, f"halo_fx.form.{setting}", [(1, 0), (LAST, 1)], "LINEAR")
    return obj, (playback(FRAMES), playback_with_bounds(obj, FRAMES))


def _finish(peer: Peer, position: Wire, radius: Wire) -> Object:
    return peer.finish(peer.node("GeometryNodeSetPointRadius", {0: peer.moved(position), "Radius": radius})[0])


def _morph(count: int) -> None:
    obj, ours = _keyed("morph", count=count, shape="torus", morph_to=[{"text": "Halo FX"}])
    values = values_of(obj)
    (start, small), (end, large) = ((snapshot(obj, frame), attribute(obj, "radius")) for frame in (1, LAST))
    between = snapshot(obj, BETWEEN)
    ways = Ways(start, end, values.seed)
    fresh_scene()
    peer, stagger = Peer.of_points(count), values.morph_stagger
    late = peer.stored(ways.delays(values.morph_order) * stagger)
    inputs = {0: peer.seconds - late, 1: 0, 2: 1 - stagger}
    way = peer.node("ShaderNodeMapRange", inputs, interpolation_type="SMOOTHSTEP")[0]
    curve = peer.stored(ways.swirl * (4 * morph.SWIRL * values.morph_swirl * values.shape_size))
    step = peer.vector("MULTIPLY_ADD", curve, 1 - way, peer.stored(end - start))
    position = peer.vector("MULTIPLY_ADD", step, way, peer.stored(start))
    radius = peer.math("MULTIPLY_ADD", peer.stored(large - small), way, peer.stored(small))
    same_as(between, BETWEEN, lambda: _finish(peer, position, radius))
    played(f"Play a staggered, swirling morph, {count:,} points", Played(*ours, playback(FRAMES)), 2)


def _dissolve(count: int) -> None:
    obj, ours = _keyed("dissolve", count=count, shape={"text": "Halo FX"})
    values, rest, sizes = values_of(obj), snapshot(obj, 1), attribute(obj, "radius")
    between, luck = snapshot(obj, BETWEEN), dissolve.luck(count, values.seed)
    half, width = (np.ptp(rest, axis=0) / 2).tolist(), values.shape_size
    order = front.order(dissolve.on_arrays, values, list(rest.T), (0, 0, 0), half, luck.front)
    fresh_scene()
    peer = Peer.of_points(count)
    reached = peer.seconds * (1 + values.dissolve_flight)
    gone = peer.math("DIVIDE", reached - peer.stored(order), values.dissolve_flight, clamp=True)
    way = peer.math("MULTIPLY_ADD", gone, dissolve.HASTE * width, (1 - dissolve.HASTE) * width) * gone
    blown = peer.vector("MULTIPLY_ADD", peer.stored(np.outer(luck.pace, values.dissolve_wind)), way, peer.stored(rest))

    def wave(direction: Sequence[float], bend: Wire, share: float) -> Wire:
        along = peer.vector("DOT_PRODUCT", blown, tuple(part / width for part in direction))
        return peer.math("SINE", peer.math("MULTIPLY_ADD", bend, share, along))

    waves = [gone]
    for direction, share in dissolve.WAVES:
        waves.append(wave(direction, waves[-1], share))
    curls = peer.join(waves[2], waves[1], waves[3]) + peer.stored(luck.stray.T)
    position = peer.vector("MULTIPLY_ADD", curls, way * (values.dissolve_swirl * dissolve.CURL), blown)
    age = peer.math("MULTIPLY", gone, peer.stored(luck.haste), clamp=True)
    radius = peer.math("MULTIPLY_ADD", peer.stored(luck.swell), age, 1) * (1 - age * age) * peer.stored(sizes)
    same_as(between, BETWEEN, lambda: _finish(peer, position, radius), tolerance=0.03)
    played(f"Play a dissolve, {count:,} points", Played(*ours, playback(FRAMES)), 2)


def _matching(count: int, limit: float) -> None:
    """From the slider's first move until the frame is there."""
    for name, preset, shape in (("a halo", "halo/gaussian", {"text": "Match"}), ("a sphere", "form/orb", "monkey")):
        fresh_scene()
        settings = api.settings(api.add(preset, count=count, morph_to=[shape]))
        evaluate()
        taken = once(lambda settings=settings: (setattr(settings, "morph", 0.5), evaluate()))
        under(f"Match {name} to {'a text' if isinstance(shape, dict) else 'Suzanne'}, {count:,} points", taken, limit)


def run() -> None:
    for count, limit in ((100_000, 700), (MILLION, 8000)):
        _morph(sized(count))
        _dissolve(sized(count))
        _matching(sized(count), limit)

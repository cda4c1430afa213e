"""What a bake was made from, kept on its object, and whether the effect is still made from the same.

The record names the settings that it covers. One that a later release adds counts only once it is changed.
"""

import math
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.effect import Effect
from ...effects import features
from ...effects.emitter import EMITS
from ...looks.shading import Uniforms
from ...timeline.moment import Moment
from .. import animation, properties
from ..animation.movers import Movers
from ..animation.upstream import Upstream
from ..nodes import shading
from ..sources.source import Source

RECORD = "halo_fx_bake"
VERSION = 2
UNBAKED = ("viewport_amount", "light_scene", "zone_size", "rain")


class Inputs(NamedTuple):
    """All that an effect's frames are made from."""

    obj: bpy.types.Object
    effect: Effect
    source: Any
    scene: bpy.types.Scene
    moment: Moment
    uniforms: Callable[[Moment], Uniforms]

    def upstream(self) -> Upstream:
        found, values = Upstream(), self.moment.values
        found.add_drivers(self.obj, properties.data_path(self.effect, ""))
        faces_camera = self.effect.can(features.FACE_CAMERA) and values.face_camera
        if faces_camera:
            found.add_cameras(self.scene)
        falls = self.effect.can(EMITS) or (self.effect.can(features.WORLD_GRAVITY) and values.world_gravity)
        if faces_camera or falls:
            found.add_turning(self.obj)
        path, fields = self.moment.world
        found.facts += [field.stamp for field in fields]
        models = self.source.upstream(self.obj) if isinstance(self.source, Source) else []
        if fields or models or (path and path.moves) or (self.effect.can(EMITS) and values.floor):
            movers = Movers([self.obj], models)
            found.facts += movers.facts
            found.blocks |= movers.blocks
        return found

    def digest(self) -> list[float]:
        return self.source.digest(self.obj, self.moment) if self.source else []

    def fingerprint(self, names: Sequence[str], upstream: Upstream) -> int:
        effect, values, animated = self.effect, self.moment.values, animation.stamps(self.obj, self.effect)
        still = [
            (each.name, getattr(values, each.name))
            for each in effect.plain
            if each.name not in (*animated, *UNBAKED)
            and (each.name in names or properties.is_changed(self.obj, each.name))
        ]
        nodes = [shading.ramp_node(self.obj, each.name) for each in effect.gradients]
        ramps = [node and _describe_ramp(node.color_ramp) for node in nodes]
        colors = ramps if effect.can(features.PARTICLES) and values.extra_attributes else None
        return crc((sorted(still), sorted(animated.items()), round(self.moment.fps, 4), colors, upstream.facts))


def _describe_ramp(ramp: bpy.types.ColorRamp) -> tuple[object, ...]:
    return shading.read_stops(ramp), ramp.interpolation, ramp.color_mode, ramp.hue_interpolation


def crc(facts: object) -> int:
    return zlib.crc32(repr(facts).encode()) >> 1


def frame_digest(moment: Moment, names: Sequence[str]) -> float:
    """A number that moves if anything gives this frame other inputs."""
    values = (getattr(moment.values, name) for name in names if name not in UNBAKED)
    numbers = [value for value in values if isinstance(value, int | float)]
    numbers += [part for row in moment.eye or () for part in row[:3]]
    numbers += moment.down or ()
    return float(np.arctan(numbers) @ np.sqrt(np.arange(2, len(numbers) + 2)))


def write(
    inputs: Inputs, span: range, moments: Mapping[float, Moment], uniforms: Mapping[str, Sequence[float]]
) -> None:
    """`moments` are those that were baked, and `uniforms` the ones of the first of them."""
    names = [setting.name for setting in inputs.effect.plain]
    digests = [frame_digest(moments[frame], names) if frame in moments else math.nan for frame in span]
    inputs.obj[RECORD] = {"first": span[0], "last": span[-1], "frames": digests}
    describe(inputs, names, uniforms)


def describe(inputs: Inputs, names: Sequence[str], uniforms: Mapping[str, Sequence[float]]) -> None:
    inputs.obj[RECORD].update(
        {
            "version": VERSION,
            "settings": " ".join(names),
            "print": inputs.fingerprint(names, inputs.upstream()),
            "source": inputs.digest(),
            "uniforms": {name: [float(number) for number in numbers] for name, numbers in uniforms.items()},
        }
    )


def matches(inputs: Inputs, upstream: Upstream) -> bool:
    record = inputs.obj[RECORD]
    if record.get("version") != VERSION or record.get("strayed"):
        return False
    if record["print"] != inputs.fingerprint(record["settings"].split(), upstream):
        return False
    digest = inputs.digest()
    return len(digest) == len(record["source"]) and np.allclose(digest, list(record["source"]), rtol=1e-7, atol=1e-3)

"""The light of one firework, as a glow."""

import math
from collections.abc import Callable

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ...arrays import Array
from ...core.effect import ParticleEffect, Values, load
from ...core.errors import HaloError
from ...effects.pyro.plan import is_real, plan_of
from ...kernels import compose
from ...kernels.fireworks.glow import glow_of
from ...kernels.pyro.kernel import Fire, air_of, fire_of
from ...kernels.pyro.smoke import Glow
from ...timeline.moment import Moment
from ..nodes import shading
from ..particles import extras
from ..sources.source import Source

WHITE = np.ones((3, 2), np.float32)


class Light:
    def __init__(
        self, obj: Object, effect: ParticleEffect, source: Source | None, read: Callable[[Object], Values]
    ) -> None:
        self._obj, self._effect, self._source, self._read = obj, effect, source, read
        self._fire: Fire | None = None  # held while it burns
        self._tint: tuple[object, compose.Layout, Array] | None = None  # a source's mean colour, in one layout
        self.forget()

    def forget(self) -> None:
        """After an edit."""
        self.frames: tuple[float, float] | None = None  # in which it burns
        self._gradient: Array | None = None
        self._last: tuple[Moment, Glow | None] | None = None

    def rest(self) -> None:
        self._fire = self._last = self._gradient = None

    def burning(self, fps: float) -> tuple[float, float]:
        if self.frames is None:
            values = self._read(self._obj)
            first, last = self._seconds_burning(values)
            self.frames = values.burst_frame + first * fps - 1, values.burst_frame + last * fps
        return self.frames

    def _seconds_burning(self, values: Values) -> tuple[float, float]:
        assert self._effect.lifespan
        try:
            return plan_of(values).burning if is_real(values) else self._effect.lifespan(values)
        except HaloError:  # which the effect's update reports
            return -math.inf, -math.inf

    def at(self, moment: Moment) -> Glow | None:
        """In the object's space."""
        values, (first, last) = moment.values, self.burning(moment.fps)
        if not (first < moment.frame < last and (values.light or is_real(values))):
            return None
        if air := air_of(moment):
            moment = moment._replace(air=air._replace(glows=()))
        if self._last is None or self._last[0] != moment:
            self._last = moment, self._glow(moment)
        return self._last[1]

    def _glow(self, moment: Moment) -> Glow | None:
        if self._gradient is None:
            node = shading.ramp_node(self._obj, "gradient")
            self._gradient = extras.ramp_table(node.color_ramp) if node else WHITE
        if not is_real(moment.values):
            return glow_of(moment.values, moment.seconds, self._gradient, self._mean_tint(moment))
        self._fire = fire_of(plan_of(moment.values))
        return self._fire.glow(moment, self._gradient)

    def _mean_tint(self, moment: Moment) -> Array:
        source = self._source.read(self._obj, moment) if self._source else None
        layout = compose.layout(self._effect, moment.values)
        if self._tint is None or self._tint[0] is not source or self._tint[1] != layout:
            tints = load(self._effect.kernel)(moment.values._replace(trail_steps=0), 1.0, source).tints
            self._tint = source, layout, np.ones(3) if tints is None or not len(tints) else tints.mean(axis=0)
        return self._tint[2]


def in_world(glow: Glow, to_world: Matrix) -> Glow:
    scale, (x, y, z) = abs(to_world.to_3x3().determinant()) ** (1 / 3), (to_world @ Vector(glow.place))[:]
    red, green, blue = (part * scale**2 for part in glow.light)
    return Glow((x, y, z), glow.radius * scale, (red, green, blue))

"""The Gaussian halo: each particle bounces between two radii.

The state is the radius, negative for a particle that is moving inward. Over a leg the bounce is unfolded
into a phase that only grows: 0 at the edge that the particle enters by, 1/2 at the other edge, and
below 0 while it is still outside its band.
"""

import math

import numpy as np

from ...arrays import Array, buffers, chunks
from ...core.effect import Values
from ...timeline.moment import Legs
from .halo import F32, TINY, Radii
from .tiered import TieredHalo

LAP = 64.0  # whole laps of travel are taken in float64, so that float32 only carries a short one
SETTLING = 997.0  # band widths of travel that leave no trace of where particles came from
SIGN_BIT = np.uint32(1 << 31)


class Gaussian(TieredHalo):
    rest_rate = "bounce_speed"
    rules = ("deviation", "hover_inner", "hover_outer")

    def randomize(self) -> None:
        normal = np.empty(self.total + 1, F32)
        normal[0] = self.random.standard_normal(dtype=F32, out=normal[1:])[-1]
        # The radii are independent, so a shift by one pairs them as well as any shuffle.
        self._normals = normal[1:][self.kept], normal[:-1][self.kept]
        self._tier = self.group_tier.astype(F32)[self.group]
        self._setting_off = 1 - 2 * (self.group & 1).view(np.int8)
        self._middle, self._round_trip, self._rate, self._start = buffers(4, self.count)
        self._edge, self._swing, self._phase = buffers(3, self.count)

    def fit(self, values: Values, inner: float, width: float) -> None:
        for part in chunks(self.count):
            own, other, zero = self.scratch(part)
            zero.fill(0)
            for normal, radius in zip(self._normals, (own, other), strict=True):
                np.multiply(normal[part], F32(values.deviation * width), out=radius)
                radius += F32(inner + width / 2)
                np.maximum(radius, zero, out=radius)
            np.multiply(own, self._setting_off[part], out=self._start[part])
            middle = np.add(own, other, out=self._middle[part])
            middle *= F32(0.5)
            own -= other
            round_trip = np.multiply(np.abs(own, out=own), F32(2), out=self._round_trip[part])
            round_trip += F32(TINY)
            np.divide(self._tier[part], round_trip, out=self._rate[part])
        low, high = sorted(max(inner + width * edge, 0) for edge in (values.hover_inner, values.hover_outer))
        self._hover_band = F32((low + high) / 2), F32(2 * (high - low) + TINY)
        self._leg: tuple[Array | None, bool, float] = None, False, 0.0

    def _band(self, hovered: bool, part: slice) -> tuple[Array | np.float32, Array | np.float32]:
        return self._hover_band if hovered else (self._middle[part], self._round_trip[part])

    def first_state(self, hovered: bool) -> Array:
        if not hovered:
            return self._start
        outward = self._start > 0
        aimed = np.concatenate(
            [self._aim(np.abs(self._start[part]), outward[part], True, part) for part in chunks(self.count)]
        )
        travel = SETTLING * float(self._hover_band[1]) + float(np.ptp(self._start)) + float(self._hover_band[0])
        return self._carry(aimed, Legs(False, (), 1, travel), into_hover=True)

    def _aim(self, radius: Array, outward: Array, hovered: bool, part: slice) -> Array:
        """The state of particles that head for their band if they are outside it."""
        middle, round_trip = self._band(hovered, part)
        off_middle, half = radius - middle, round_trip * F32(0.25)
        inward = (~outward | (off_middle > half)) & (off_middle >= -half)
        return (np.abs(radius).view(np.uint32) | (inward.astype(np.uint32) << np.uint32(31))).view(F32)

    def _unfold(self, state: Array, hovered: bool, laps: float, part: slice) -> None:
        middle, round_trip = self._band(hovered, part)
        edge, swing, phase = self._edge[part], self._swing[part], self._phase[part]
        bits = np.bitwise_and(state[part].view(np.uint32), SIGN_BIT, out=swing.view(np.uint32))
        bits |= round_trip.view(np.uint32)
        np.multiply(swing, F32(-0.25), out=edge)
        edge += middle
        np.abs(state[part], out=phase)
        phase -= edge
        phase /= swing
        if laps:
            exact = phase + self._tier[part].astype(np.float64) * laps / round_trip
            phase[:] = exact - np.floor(exact if laps < 0 else np.maximum(exact, 0))

    def _phases(self, state: Array, legs: Legs) -> Radii:
        hovered, laps = legs.is_on(legs.number), LAP * math.trunc(legs.travel / LAP)
        if self._leg[0] is not state or self._leg[1:] != (hovered, laps):
            self._leg, self._unfolded = (state, hovered, laps), 0
        travel = legs.travel - laps
        rate, step = (self._tier, travel / float(self._hover_band[1])) if hovered else (self._rate, travel)

        def phases(part: slice, out: Array) -> Array:
            if part.stop > self._unfolded:  # each part just before its use, while it is in the processor's cache
                self._unfold(state, hovered, laps, part)
                self._unfolded = part.stop
            np.multiply(rate[part], step, out=out)
            out += self._phase[part]
            return out

        return phases

    def radii(self, state: Array, legs: Legs) -> Radii:
        phases = self._phases(state, legs)

        def radii(part: slice, out: Array) -> Array:
            phase = phases(part, self.scratch(part)[1])
            np.rint(phase, out=out)
            np.subtract(phase, out, out=out)
            np.abs(out, out=out)
            if legs.number:  # in the first leg particles are already in their band, even before t = 0
                np.minimum(out, phase, out=out)
            out *= self._swing[part]
            out += self._edge[part]
            return out

        return radii

    def advance(self, state: Array, legs: Legs) -> Array:
        return self._carry(state, legs, into_hover=legs.is_on(legs.number + 1))

    def _carry(self, state: Array, legs: Legs, into_hover: bool) -> Array:
        radii, after = self.radii(state, legs), np.empty_like(state)
        for part in chunks(self.count):
            radius = radii(part, after[part])
            phase = self.scratch(part)[1]
            returning = phase < np.rint(phase)
            if legs.number:
                returning &= phase > 0
            after[part] = self._aim(radius, (self._swing[part] > 0) != returning, into_hover, part)
        return after

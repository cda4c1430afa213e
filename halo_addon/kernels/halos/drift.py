"""The drifting halo: inner particles orbit faster, and each wanders about its own radius.

Every orbit turns at its own rate, and so costs a sine and a cosine. In a large halo, therefore, several
particles share an orbit, each at an angle of its own. They are stored in rows that hold one for each orbit.
"""

import math

import numpy as np

from ...arrays import CHUNK, Array, buffers, chunks
from ...core.effect import Values
from ...timeline.moment import Legs, Moment
from .halo import F32, Halo, Place, Radii, humped

ALL_DIFFERENT = 16_384  # points, trails included, up to which no two particles share an orbit; also the most orbits
FEWEST_ORBITS = 2048
SHARERS = 48  # particles to an orbit, between those limits
DRAWS, KNOTS = 2**17, 64  # of the curve along which the rest radii are spread evenly
LAP = 16.0  # radians that the fastest orbit turns in float32
HALF = np.array(0.5, F32)  # numpy is quicker with an array than with a Python float
CORE = 0.01  # share of the ring's width inside which orbits get no faster


class Drift(Halo):
    rest_rate = "release_speed"
    rules = ("hover_inner", "hover_outer")

    def order(self, values: Values) -> Array:
        numbers, self._orbits = np.arange(self.total, dtype=np.int32), self.total
        if self.total * (values.trail_steps + 1) > ALL_DIFFERENT and self.total > FEWEST_ORBITS:
            orbits = min(max(self.total // SHARERS, FEWEST_ORBITS), ALL_DIFFERENT)
            self._orbits = orbits = orbits - orbits % self.groups
            # Shuffled within each row and tier, or an orbit's particles would form a regular polygon.
            rows = numbers[: self.total - self.total % orbits].reshape(-1, orbits // self.groups, self.groups)
            self.random.permuted(rows, axis=1, out=rows)
        return numbers

    def randomize_orbits(self) -> None:
        self.head(self.index, self.total)
        rows = min(CHUNK, self.total) // self._orbits
        (self._rows,) = buffers(1, rows * self._orbits, np.complex64)
        self._orbit_of = None if isinstance(self.kept, slice) else self.kept % self._orbits
        if self._orbit_of is None:
            self.parts = list(chunks(self.count, len(self._rows)))

    def randomize(self) -> None:
        orbits = self._orbits
        rank = self.random.permutation(orbits)
        knots = np.sin(np.linspace(0, math.pi / 2, KNOTS)) ** 2
        radii = np.quantile(humped(lambda: self.random.random(DRAWS, F32)), knots)
        self._place = np.interp((rank + 0.5) / orbits, knots, radii).astype(F32)
        # With random phases, shared orbits would bunch into grooves. Four interleaved sets each stay even.
        phase = self.random.random(orbits) if orbits == self.total else rank * (1 / 4 + 1 / orbits) % 1
        self._wander_phase = phase.astype(F32)
        self._turn = self.group_turn[np.arange(orbits) % self.groups]

    def fit(self, values: Values, inner: float, width: float) -> None:
        low, high = sorted(inner + width * edge for edge in (values.hover_inner, values.hover_outer))
        self._rest = self._place * F32(width) + F32(inner)
        self._closed = self._rest.clip(F32(low), F32(high))
        self._angular_rate = self._turn / np.maximum(self._rest, CORE * width)
        self._short_rate, self._lap = self._angular_rate.astype(F32), LAP / float(np.abs(self._angular_rate).max())
        self._lapped: tuple[float, Array] = math.nan, self._short_rate

    def first_state(self, hovered: bool) -> Array:
        return self._closed if hovered else self._rest

    def radii(self, state: Array, legs: Legs) -> Radii:
        goal, travel = self.first_state(legs.is_on(legs.number)), F32(legs.travel)

        def radii(part: slice, out: Array) -> Array:
            if legs.number == 0:
                return goal
            np.maximum(np.subtract(state, travel, out=out), goal, out=out)
            return np.minimum(out, np.add(state, travel, out=self.scratch(part)[1]), out=out)

        return radii

    def orbit(self, moment: Moment, radii: Radii) -> Place:
        orbits, rows, heading = slice(0, self._orbits), self._rows, self.heading
        radius, spare, angle = self.scratch(orbits)
        np.add(radii(orbits, radius), self._wander(moment, angle, spare), out=radius)
        self._turn_orbits(math.radians(self.degrees_turned(moment.frame)), angle)
        first = rows[orbits]
        np.multiply(np.cos(angle, out=spare), radius, out=first.real)
        np.multiply(np.sin(angle, out=spare), radius, out=first.imag)
        if (orbit_of := self._orbit_of) is not None:
            return lambda part, out: np.multiply(first.take(orbit_of[part]), heading[part], out=out)
        rows[self._orbits :].reshape(-1, self._orbits)[:] = first
        return lambda part, out: np.multiply(rows[: len(out)], heading[part], out=out)

    def _turn_orbits(self, turned: float, angle: Array) -> None:
        """`turned` is in radians, at radius 1. Whole laps are taken in float64, so late motion stays smooth."""
        laps = self._lap * round(turned / self._lap)
        if laps != self._lapped[0]:
            self._lapped = laps, (self._angular_rate * laps % math.tau).astype(F32)
        np.multiply(self._short_rate, turned - laps, out=angle)
        angle += self._lapped[1]

    def _wander(self, moment: Moment, out: Array, spare: Array) -> Array:
        """Two parabolas a cycle, whose slope is a triangle wave."""
        np.add(self._wander_phase, moment.total("speed") / moment.values.wander_period % 1, out=out)
        out -= np.rint(out, out=spare)
        out *= np.subtract(HALF, np.abs(out, out=spare), out=spare)
        out *= 8 * moment.values.wander
        return out

    def between(self, one: int, other: int) -> list[slice]:
        low, high = sorted((one, other))
        rows = np.array([low - low % self._orbits, high + -high % self._orbits], np.int32)
        return [slice(*self.index.searchsorted(rows).tolist())]

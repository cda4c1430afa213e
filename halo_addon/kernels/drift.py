"""The drifting halo: inner particles orbit faster, and each wanders about its own radius.

Every orbit turns at its own rate, and so costs a sine and a cosine. A large halo therefore has a fixed number
of orbits and of wander phases, and each particle takes one of each, with a starting angle of its own.
"""

import math

import numpy as np

from ..model.effect import Values
from .canvas import CHUNK, Array, buffers
from .halo import F32, Halo, Place, Radii, humped
from .moment import Legs, Moment

ALL_DIFFERENT = 16_384  # up to this many particles, no two share an orbit or a phase
ORBITS, PHASES = 2048, 2039
STRATA = 32  # radii drawn for each one kept, which spreads shared orbits evenly
CORE = 0.01  # share of the ring's width inside which orbits get no faster


class Shared:
    """A short array that the particles read round and round, from a random place in each chunk."""

    def __init__(self, halo: Halo, size: int, step: int, dtype: type) -> None:
        self._size, self._whole = size, isinstance(halo.kept, slice)
        chunks = -(-halo.dealt // CHUNK)
        # Only by whole steps, so that particle i keeps the tier that its number gives it.
        shifts = halo.random.integers(0, max(size // step, 1), chunks) * step * (size < halo.dealt)
        self._starts = ((np.arange(chunks) * CHUNK + shifts) % size).tolist()
        rounds = 1 if size == halo.dealt or not self._whole else 2 + min(CHUNK, halo.dealt) // size
        (self._tiled,) = buffers(1, size * rounds, dtype)
        self.values, self._copies = self._tiled[:size], self._tiled[size:].reshape(-1, size)
        self._picks = None if self._whole else self.picks(halo.index)

    def picks(self, index: Array) -> Array:
        return (np.array(self._starts)[index // CHUNK] + index % CHUNK) % self._size

    def repeat(self) -> None:
        if len(self._copies):
            self._copies[:] = self.values

    def __getitem__(self, part: slice) -> Array:
        if self._picks is not None:
            return self.values.take(self._picks[part])
        start = self._starts[part.start // CHUNK]
        return self._tiled[start : start + part.stop - part.start]


class Drift(Halo):
    rest_rate = "release_speed"
    rules = ("hover_inner", "hover_outer")

    def deal_orbits(self) -> None:
        few = self.dealt <= ALL_DIFFERENT
        orbits, phases = (self.dealt, self.dealt) if few else (ORBITS - ORBITS % self.groups, PHASES)
        seed = self.random.integers(2**63)
        tables = []
        for dtype in (F32, np.complex64):  # the same seed, so that both are read at the same places
            self.random = np.random.default_rng(seed)
            tables.append(Shared(self, orbits, self.groups, dtype))
        self._centres, self._turns = tables
        self._wanders = Shared(self, phases, 1, F32)
        self._wander_phase = self.random.random(phases, F32)
        self.head(self.index.astype(F32) * F32(math.tau / self.dealt))
        self._centred: Array | None = None

    def deal(self) -> None:
        orbits = len(self._centres.values)
        drawn = np.sort(humped(lambda: self.random.random(orbits * STRATA, F32)))
        self._place = self.random.permutation(drawn[STRATA // 2 :: STRATA])
        self._turn = self.group_turn[np.arange(orbits) % self.groups]
        self._exact = buffers(2, orbits, np.float64)

    def fit(self, values: Values, inner: float, width: float) -> None:
        low, high = sorted(inner + width * edge for edge in (values.hover_inner, values.hover_outer))
        self._rest = self._place * F32(width) + F32(inner)
        self._closed = self._rest.clip(F32(low), F32(high))
        self._angular_rate = self._turn / np.maximum(self._rest, CORE * width)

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
        centres, turns, wanders = self._centres, self._turns, self._wanders
        orbits = slice(0, len(centres.values))
        now = radii(orbits, spare := self.scratch(orbits)[0])
        if now is spare or now is not self._centred:
            centres.values[:], self._centred = now, now
            centres.repeat()
        self._turn_orbits(moment.total("speed", "orbit_speed") / 360, *self.scratch(orbits)[:2])
        self._wander(moment, wanders.values)
        turns.repeat()
        wanders.repeat()

        def place(part: slice, out: Array) -> None:
            turned = self.turned(part)
            turned[:] = np.add(centres[part], wanders[part], out=self.scratch(part)[0])
            turned *= turns[part]
            np.multiply(turned, self.heading[part], out=out)

        return place

    def _turn_orbits(self, revolutions: float, angle: Array, spare: Array) -> None:
        # Whole turns are dropped in float64, so that motion stays smooth however late it is.
        exact, whole = self._exact
        np.multiply(self._angular_rate, revolutions, out=exact)
        exact -= np.rint(exact, out=whole)
        np.copyto(angle, exact, casting="same_kind")
        angle *= F32(math.tau)
        self._turns.values.real = np.cos(angle, out=spare)
        self._turns.values.imag = np.sin(angle, out=spare)

    def _wander(self, moment: Moment, out: Array) -> None:
        """Two parabolas a cycle, whose slope is a triangle wave."""
        spare = self.scratch(slice(0, len(out)))[0]
        np.add(self._wander_phase, F32(moment.total("speed") / moment.values.wander_period % 1), out=out)
        out -= np.rint(out, out=spare)
        out *= np.subtract(F32(0.5), np.abs(out, out=spare), out=spare)
        out *= F32(8 * moment.values.wander)

    def between(self, one: int, other: int) -> list[slice]:
        return [slice(*self.index.searchsorted(np.array(sorted((one, other)), np.int32)).tolist())]

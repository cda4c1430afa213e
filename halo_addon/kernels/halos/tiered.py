"""Halos whose tiers turn as rigid wheels. Stored by tier, a whole wheel needs one sine and one cosine."""

import cmath
import math

import numpy as np

from ...arrays import CHUNK, Array
from ...core.effect import Values
from ...timeline.moment import Moment
from .halo import Halo, Place, Radii

FEW = 2048  # particles a wheel, below which one call for all wheels beats a call for each


class TieredHalo(Halo):
    def order(self, values: Values) -> Array:
        return np.concatenate(
            [np.arange(first, self.total, self.groups, dtype=np.int32) for first in range(self.groups)]
        )

    def randomize_orbits(self) -> None:
        sizes = [len(range(first, self.total, self.groups)) for first in range(self.groups)]
        self.group = np.repeat(np.arange(self.groups, dtype=np.uint8), sizes)[self.kept]
        self.head(self.uniform(), 1)
        self._spins = self.group_turn.tolist()
        edges = np.searchsorted(self.group, np.arange(self.groups + 1, dtype=np.uint8))
        self._sizes = np.diff(edges) if self.count < min(FEW * self.groups, CHUNK) else None
        # For each chunk, its runs of particles that turn together.
        self._runs: dict[int, list[tuple[int, slice]]] = {}
        for part in self.parts:
            within = (edges - part.start).clip(0).tolist()
            groups = range(int(self.group[part.start]), int(self.group[part.stop - 1]) + 1)
            self._runs[part.start] = [(group, slice(within[group], within[group + 1])) for group in groups]

    def orbit(self, moment: Moment, radii: Radii) -> Place:
        # For a few wheels, plain Python is quicker than a call to numpy.
        angle = math.radians(self.degrees_turned(moment.frame))
        turns = np.array([cmath.rect(1, spin * angle) for spin in self._spins], np.complex64)

        def place(part: slice, out: Array) -> None:
            turned = self.turned(part)
            turned[:] = radii(part, self.scratch(part)[0])
            turned *= self.heading[part]
            if self._sizes is None:
                for group, run in self._runs[part.start]:
                    np.multiply(turned[run], turns[group], out=out[run])
            else:
                np.multiply(turned, turns.repeat(self._sizes), out=out)

        return place

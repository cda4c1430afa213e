"""The gathering halo: under hover every particle falls inward to a radius of its own."""

import numpy as np

from ...arrays import Array, buffers, chunks
from ...core.effect import Values
from ...timeline.moment import Legs
from .halo import F32, TINY, Radii, humped
from .tiered import TieredHalo


class Gather(TieredHalo):
    rest_rate = "release_speed"
    rules = ("gather_to", "gather_body")

    def randomize(self) -> None:
        self._place = humped(self.uniform)
        low = self.uniform() / 2
        self._place_in_band = low + (1 - low) * self.uniform()
        self._rest, self._gathered = buffers(2, self.count)

    def fit(self, values: Values, inner: float, width: float) -> None:
        band = values.gather_body * width
        for part in chunks(self.count):
            in_band, too_close = self.scratch(part)[:2]
            rest = np.multiply(self._place[part], F32(width), out=self._rest[part])
            rest += F32(inner + TINY)
            gathered = np.multiply(rest, F32(values.gather_to), out=self._gathered[part])
            np.less(gathered, F32(inner + band), out=too_close, casting="unsafe")
            # A blend by 0 or 1 is several times faster than np.where on a random mask.
            np.multiply(self._place_in_band[part], F32(band), out=in_band)
            in_band += F32(inner)
            in_band -= gathered
            in_band *= too_close
            gathered += in_band
            gathered += F32(TINY)
            np.minimum(gathered, rest, out=gathered)
        # No particle travels farther than the ring is wide, nor slower than the rate itself.
        self._farthest = width + TINY

    def first_state(self, hovered: bool) -> Array:
        return self._gathered if hovered else self._rest

    def radii(self, state: Array, legs: Legs) -> Radii:
        hovered = legs.is_on(legs.number)
        goal = self.first_state(hovered)
        if legs.number == 0 or legs.travel >= self._farthest:
            return lambda part, out: goal[part]

        def falling(part: slice, out: Array) -> Array:  # dr/dt = -r / c
            np.exp(np.divide(F32(-legs.travel), goal[part], out=out), out=out)
            out *= state[part]
            return np.maximum(out, goal[part], out=out)

        def rising(part: slice, out: Array) -> Array:  # dr/dt = R / r
            np.multiply(goal[part], F32(2 * legs.travel), out=out)
            out += np.square(state[part], out=self.scratch(part)[1])
            return np.minimum(np.sqrt(out, out=out), goal[part], out=out)

        return falling if hovered else rising

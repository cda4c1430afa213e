"""A flowing field that folds particles into wisps: sine waves, each bent by the one before."""

import math
from functools import cache

import numpy as np

from ..arrays import CHUNK, Array, buffers
from ..timeline.moment import Moment
from .motions import Step

F32 = np.float32
PACES = (1.0, -0.77, 1.31)  # of the three waves; unrelated, so that the field does not visibly repeat
FREQUENCIES = (0.83, 1.0, 0.61)


@cache
def _scratch() -> list[Array]:
    return buffers(6, CHUNK)


class Turbulence:
    def __init__(self, seed: int, has_depth: bool = False) -> None:
        """Without depth, the field is the same at every height, which suits an effect that lies flat."""
        self._has_depth = has_depth
        self.offsets = np.random.default_rng([seed, 1]).uniform(0, math.tau, 3).tolist()

    def at(self, moment: Moment) -> Step | None:
        if not moment.values.turbulence:
            return None
        values, flow = moment.values, math.tau * moment.total("speed", "turbulence_rate")
        phases = [F32((offset + pace * flow) % math.tau) for offset, pace in zip(self.offsets, PACES, strict=True)]
        waves = [F32(math.tau * share / values.turbulence_size) for share in FREQUENCIES]
        amount = F32(values.turbulence)

        def stir(before: Array, position: Array) -> None:
            x, y, u, v, w, angle = (buffer[: len(position)] for buffer in _scratch())
            x[:], y[:] = before[:, 0], before[:, 1]
            if self._has_depth:
                x -= before[:, 2] * F32(0.45)
                y += before[:, 2]
            np.multiply(np.add(x, y, out=angle), waves[2], out=angle)
            angle += phases[2]
            np.sin(angle, out=w)
            for number, (wave, along, bent_by) in enumerate(((u, y, w), (v, x, u))):
                np.multiply(along, waves[number], out=angle)
                angle += bent_by
                angle += phases[number]
                np.sin(angle, out=wave)
            u *= amount
            v *= amount
            np.add(before[:, 0], u, out=position[:, 0])
            np.add(before[:, 1], v, out=position[:, 1])
            np.add(np.multiply(w, v, out=w), before[:, 2], out=position[:, 2])

        return stir

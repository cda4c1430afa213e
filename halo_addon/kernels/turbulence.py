"""A flowing field that folds a flat ring into wisps: sine waves, each bent by the one before."""

import math
from collections.abc import Callable

import numpy as np

from .canvas import CHUNK, Array, buffers
from .moment import Moment

F32 = np.float32
PACES = (1.0, -0.77, 1.31)  # of the three waves; unrelated, so that the field does not visibly repeat
FREQUENCIES = (0.83, 1.0, 0.61)


class Turbulence:
    def __init__(self, seed: int) -> None:
        self._offsets = np.random.default_rng([seed, 1]).uniform(0, math.tau, 3).tolist()
        self._buffers = buffers(6, CHUNK)

    def at(self, moment: Moment) -> Callable[[Array, Array | None, Array], None]:
        """A function of x + iy, and of z or None where the ring is flat, that writes the stirred positions."""
        values, flow = moment.values, math.tau * moment.total("speed", "turbulence_rate")
        phases = [F32((offset + pace * flow) % math.tau) for offset, pace in zip(self._offsets, PACES, strict=True)]
        waves = [F32(math.tau * share / values.turbulence_size) for share in FREQUENCIES]
        amount = F32(values.turbulence)

        def stir(flat: Array, z: Array | None, position: Array) -> None:
            x, y, u, v, w, angle = (buffer[: len(position)] for buffer in self._buffers)
            x[:], y[:] = flat.real, flat.imag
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
            np.add(x, u, out=position[:, 0])
            np.add(y, v, out=position[:, 1])
            if z is None:
                np.multiply(w, v, out=position[:, 2])
            else:
                np.add(np.multiply(w, v, out=w), z, out=position[:, 2])

        return stir

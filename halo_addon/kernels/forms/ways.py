"""The paths of a morph: when each particle sets off, and how far aside it swings."""

import numpy as np

from ...arrays import Array
from .placing import F32, bounds


class Ways:
    def __init__(self, start: Array, end: Array, seed: int) -> None:
        """From one set of points to another, in the same order. Their sizes and places do not matter."""
        self._middles, self._seed = (_unit(start) + _unit(end)) / 2, seed
        self.swirl = _swirls(self._middles, seed)
        self._delays: dict[str, Array] = {}

    def delays(self, order: str) -> Array:
        """From 0 to 1."""
        if order not in self._delays:
            x, y, z = self._middles
            luck = np.random.default_rng([self._seed, 4]).random(len(x), F32)
            place = {
                "NOISE": lambda: np.sin(7 * x + 2 * np.sin(5 * (y + z) + 1)) + np.sin(9 * (y - z) + 2 * np.sin(6 * x)),
                "ACROSS": lambda: x,
                "OUTWARD": lambda: np.sqrt(x * x + y * y + z * z),
                "RANDOM": lambda: luck,
            }[order]()
            self._delays[order] = (place - place.min()) / max(np.ptp(place), F32(1e-9)) * F32(0.8) + luck * F32(0.2)
        return self._delays[order]


def _unit(points: Array) -> Array:
    """As rows, 1 across, round the origin."""
    rows = np.ascontiguousarray(points.T)
    box = bounds(rows)
    return (rows - box.middle[:, None]) / F32(box.width)


def _swirls(middles: Array, seed: int) -> Array:
    """A whirl round the shapes' thinnest axis, broken into streams."""
    random = np.random.default_rng([seed, 3])
    deep = 2 - int(np.argmin(np.ptp(middles, axis=1)[::-1]))
    axes = [*(axis for axis in range(3) if axis != deep), deep]
    (u, v, w), phases = middles[axes], random.uniform(0, 6.3, 3).astype(F32)
    bend = np.sin(8 * (u + v) + 5 * w + phases[0])
    streams = np.stack([np.sin(11 * v + 2 * bend + phases[1]), np.sin(9 * u - 2 * bend + phases[2]), bend]) / 3
    swirls = np.empty((middles.shape[1], 3), F32)
    swirls[:, axes] = (streams + 2 * np.stack([-v, u, 0 * w]) + random.standard_normal(middles.shape, F32) / 25).T
    return swirls

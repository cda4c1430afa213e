"""A firework with a quad for each cell of a picture."""

import zlib
from functools import cached_property

import numpy as np

from ...arrays import Array
from ...core.effect import Values
from .firework import F32, Firework

LAYERS = 5
THINNEST = 0.001  # depth of a flat picture, as a share of its size


class Picture(Firework):
    corners = 4
    home_settings = ("jitter", "depth", "spark_size")

    def randomize(self, values: Values, source: Array) -> int:
        """`source` is the cells: rows from the bottom, of linear colour and whether there is a spark."""
        self.colors = source
        self._row, self._column = np.nonzero(source[..., 3])
        self.tints = source[self._row, self._column, :3]
        self._shifts = self.random.random((len(self._row), 3), F32) - F32(0.5)
        return len(self._row)

    @cached_property
    def stamp(self) -> int:
        return zlib.crc32(self.cell_uvs().data) >> 1

    def diameter(self, values: Values) -> float:
        return values.spark_size * values.size / max(self.colors.shape[:2])

    def homes(self, values: Values) -> Array:
        rows, columns = self.colors.shape[:2]
        cell = values.size / max(rows, columns)
        homes = self._shifts * np.array([values.jitter * cell, values.depth, values.jitter * cell], F32)
        homes[:, 0] += (self._column + 0.5 - columns / 2) * cell
        homes[:, 2] += (self._row + 0.5 - rows / 2) * cell
        # Of quads in one plane Cycles sees only one, so neighbours each get a layer of their own.
        layer = self._row % LAYERS * LAYERS + self._column % LAYERS + 0.5 + self._shifts[:, 1] / 2
        homes[:, 1] += (layer / LAYERS**2 - 0.5) * (THINNEST * values.size)
        return homes

    def cell_uvs(self) -> Array:
        """For each quad, the centre of its cell in the picture."""
        centres = (np.stack([self._column, self._row], axis=1)[self.kept] + 0.5) / self.colors.shape[1::-1]
        return np.concatenate([np.zeros((self.rocket.count, 2)), *[centres] * self.copies], dtype=F32)

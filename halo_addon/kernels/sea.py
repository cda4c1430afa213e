"""A grid of points lifted by Perlin noise.

On a regular grid the noise separates: between two lattice rows it is a product of two thin matrices,
one that depends only on x and one only on y.
"""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from ..arrays import Array
from ..core.effect import Values
from ..timeline.moment import Moment
from .canvas import Canvas
from .loop import Loop

F32 = np.float32
PERIOD = 256  # lattice cells after which the noise repeats
OCTAVE_SHIFT = 37.3  # keeps the lattices of the octaves from lining up


def _lattice(places: Array) -> tuple[Array, Array]:
    """For each place its cell, and the weights of that cell's two ends: as slopes, and as values."""
    cell = np.floor(places)
    inside = (places - cell).astype(F32)
    far = inside * inside * inside * (inside * (inside * 6 - 15) + 10)
    return cell.astype(np.intp), np.stack([(1 - far) * inside, far * (inside - 1), 1 - far, far])


class BlendedLoop(Loop):
    """A grid shows every gap, so its loop blends the two runs. The blend keeps the waves' height."""

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        progress, older, newer = self.draw_runs(moment)
        values = moment.values
        if canvas.stale("dots", values.particle_size):
            for name in ("radius", "random"):
                canvas[name][:] = older[name]
        angle, middle = math.pi / 2 * progress * progress * (3 - 2 * progress), values.height / 2
        height = older["position"][:, 2] * F32(math.cos(angle))
        height += newer["position"][:, 2] * F32(math.sin(angle))
        height += F32(middle * (1 - math.cos(angle) - math.sin(angle)))
        if canvas.stale("grid", (values.spacing, values.turbulence)) or values.turbulence:
            canvas["position"][:] = older["position"] + (newer["position"] - older["position"]) * F32(
                math.sin(angle) ** 2
            )
        canvas["position"][:, 2] = height


class Sea:
    def __init__(self, values: Values, share: float = 1.0, source: object = None) -> None:
        self._y, self._x = (
            np.unique(np.linspace(0, size - 1, math.ceil(size * math.sqrt(share))).round()) - (size - 1) / 2
            for size in (values.rows, values.columns)
        )
        self.count = len(self._y) * len(self._x)
        self._seed = values.seed
        angle = np.random.default_rng(values.seed).uniform(0, math.tau, (PERIOD, PERIOD))
        self.gradients = np.stack([np.sin(angle), np.cos(angle)]).astype(F32)  # (y or x, lattice row, lattice column)
        self._sum = np.empty((len(self._y), len(self._x)), F32)

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        values = moment.values
        grid = canvas["position"].reshape(len(self._y), len(self._x), 3)
        if canvas.stale("grid", values.spacing):
            grid[..., 0], grid[..., 1] = self._x * values.spacing, self._y[:, None] * values.spacing
        x = self._x / values.wave_size + moment.total("speed", "flow_x")
        y = self._y / values.wave_size + moment.total("speed", "flow_y")
        weights = values.detail ** np.arange(values.octaves)
        weights *= values.height * math.sqrt(0.5) / weights.sum()  # unit gradients reach ±√½
        for octave, weight in enumerate(weights.tolist()):
            is_last = octave == values.octaves - 1
            for rows, band in self._bands(
                x * 2**octave + octave * OCTAVE_SHIFT, y * 2**octave + octave * OCTAVE_SHIFT, weight
            ):
                below = self._sum[rows] if octave else F32(values.height / 2)
                np.add(band, below, out=grid[rows, :, 2] if is_last else self._sum[rows])
        if canvas.stale("radius", values.particle_size):
            canvas["radius"].fill(values.particle_size / 2)
        if canvas.stale("random"):
            np.random.default_rng([self._seed, 1]).random(dtype=F32, out=canvas["random"])

    def _bands(self, x: Array, y: Array, weight: float) -> Any:
        """Yields the rows of each lattice cell, and their noise."""
        (column, along_x), (row, along_y) = _lattice(x), _lattice(y)
        edges = [0, *(np.flatnonzero(np.diff(row)) + 1).tolist(), len(row)]
        starts = row[edges[:-1]]
        lattice_rows = np.union1d(starts, starts + 1)
        near = self.gradients.take(lattice_rows, axis=1, mode="wrap")
        left, right = (near.take((column + end) % PERIOD, axis=2) for end in (0, 1))
        # For each lattice row: its y gradient blended along x, and its x gradient's own part of the noise.
        left *= along_x[[2, 0], None]
        right *= along_x[[3, 1], None]
        across = np.add(left, right, out=left).swapaxes(0, 1).reshape(-1, len(x))
        down = np.ascontiguousarray(along_y[[0, 2, 1, 3]].T * F32(weight))
        for first, (start, stop) in zip(np.searchsorted(lattice_rows, starts).tolist(), pairwise(edges), strict=True):
            # Not matmul: the numpy that Blender ships may have no BLAS.
            yield slice(start, stop), np.einsum("rk,kc->rc", down[start:stop], across[2 * first : 2 * first + 4])

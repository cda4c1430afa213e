"""Where a shape stands in its effect's space."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Array, chunks
from ...shapes.chosen import Target
from ...shapes.shape import Shape
from ...timeline.moment import Moment
from ..loop import cycles

F32 = np.float32


class Box(NamedTuple):
    middle: Array
    half: Array  # of its size along each axis

    @property
    def width(self) -> float:
        return max(2 * float(self.half.max()), 1e-9)


class Placing(NamedTuple):
    size: float  # by which the shape is scaled
    upright: bool
    angle: float  # about the shape's own Z axis, through its middle
    thickness: float

    def matrix(self) -> Array:
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) * self.size
        return (np.stack([turn[0], -turn[2], turn[1]]) if self.upright else turn).astype(F32)

    def apply(self, rows: Array, pivot: Array, out: Array) -> None:
        """From rows of x, y and z to (n, 3) positions. Not matmul: the numpy that Blender ships may have no BLAS."""
        matrix = self.matrix()
        shift = pivot - (matrix * pivot).sum(axis=1)
        for part in chunks(len(out)):
            for axis, shares in enumerate(matrix):
                terms = (row[part] * share for row, share in zip(rows, shares, strict=True) if share)
                out[part, axis] = sum(terms, shift[axis])

    def box(self, shape: Shape) -> Box:
        """Round the shape before its spin, so that a dissolve's front does not wobble."""
        middle, half = bounds(shape.pose)
        return Box(middle, np.abs(self._replace(angle=0).matrix() * half).sum(axis=1))


def bounds(rows: Array) -> Box:
    low, high = rows.min(axis=1), rows.max(axis=1)
    return Box((low + high) / 2, (high - low) / 2)


def placing(shape: Shape, target: Target | None, moment: Moment, effect_width: float) -> Placing:
    """For one of the shapes to morph to, or with no target for the effect's own."""
    values = moment.values
    size = 1.0 if shape.is_model else (values.shape_size or effect_width) * (target.scale if target else 1)
    turns = (
        cycles(moment, "speed", scale=target.spin / 360) if target else cycles(moment, "speed", "spin", scale=1 / 360)
    )
    upright = values.upright and shape.is_flat and not shape.is_model
    return Placing(size, upright, math.tau * turns, (target or values).thickness)

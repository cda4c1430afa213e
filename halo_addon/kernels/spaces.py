"""Carries points from one space to another."""

import numpy as np

from ..arrays import Array

NOTHING = 1e-9  # of a matrix's largest term


class Transform:
    """A matrix, whose terms that change nothing cost nothing. Not matmul: Blender's numpy may have no BLAS."""

    def __init__(self, matrix: Array) -> None:
        rows = matrix[:3].tolist()
        least = NOTHING * max(abs(term) for row in rows for term in row[:3])
        self._rows = [
            ([(axis, weight) for axis, weight in enumerate(weights) if abs(weight) > least], shift)
            for *weights, shift in rows
        ]

    def __call__(self, points: Array, out: Array) -> Array:
        """The rows of `points` and of `out` are x, y and z."""
        for (weights, shift), result in zip(self._rows, out, strict=True):
            total = shift if shift or not weights else None
            for axis, weight in weights:
                term = points[axis] if weight == 1 else points[axis] * weight
                total = term if total is None else total + term
            result[:] = total
        return out


def dot(one: Array, other: Array) -> Array:
    """Of vectors whose rows are x, y and z."""
    total = one[0] * other[0]
    total += one[1] * other[1]
    total += one[2] * other[2]
    return total


def turned(matrices: Array, vectors: Array) -> Array:
    """Each vector by a matrix of its own, which leaves out the translation."""
    return dot(np.swapaxes(matrices[:, :3], 0, 1), vectors[:, None])


def cross(one: Array, other: Array) -> Array:
    return np.stack([one[axis - 2] * other[axis - 1] - one[axis - 1] * other[axis - 2] for axis in range(3)])

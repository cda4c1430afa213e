"""Carries points from one space to another."""

import numpy as np

from ..arrays import Array

F32 = np.float32
NOTHING = 1e-9  # of a matrix's largest term


def transform(matrix: Array, points: Array, out: Array) -> Array:
    """The rows of `points` and of `out` are x, y and z. Terms that change nothing cost nothing.

    Not matmul: the numpy that Blender ships may have no BLAS.
    """
    rows = matrix[:3].tolist()
    least = NOTHING * max(abs(term) for row in rows for term in row[:3])
    for (*weights, shift), result in zip(rows, out, strict=True):
        terms = [
            row if weight == 1 else row * F32(weight)
            for row, weight in zip(points, weights, strict=True)
            if abs(weight) > least
        ]
        *firsts, last = [*terms, F32(shift)] if shift or not terms else terms
        if firsts:
            np.add(sum(firsts[1:], firsts[0]), last, out=result)
        else:
            result[:] = last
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

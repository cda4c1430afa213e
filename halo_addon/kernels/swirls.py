"""Curl noise: a flow that folds particles into wisps, and neither bunches them up nor thins them out.

Each axis in turn is pushed by a wave across the other two. Such a shear keeps every volume, at any strength.
"""

import math

import numpy as np

from ..arrays import Array

F32 = np.float32
# The axis that is pushed, the waves along the next two, the strength and the pace. Unrelated, so as not to repeat.
SHEARS = (
    (0, 0.53, 0.91, 0.8, 1.0),
    (1, 0.83, -0.47, 0.8, -0.77),
    (2, 0.61, 0.73, 0.8, 1.31),
    (0, -1.87, 1.19, 0.3, -1.63),
    (1, 1.37, 2.03, 0.3, 1.93),
    (2, 2.17, -1.09, 0.3, -1.17),
)
PACES = np.array([shear[-1] for shear in SHEARS])


def offsets(seed: int) -> Array:
    """Where each wave stands, in radians."""
    return np.random.default_rng([seed, 3]).uniform(0, math.tau, len(SHEARS))


def swirl(points: Array, amount: Array | float, size: Array | float, phases: Array) -> None:
    """Push the points, whose rows are x, y and z. `phases` has a number or a row for each wave."""
    per_unit = F32(math.tau) / np.asarray(size, F32)
    for (axis, first, second, strength, _), phase in zip(SHEARS, phases, strict=True):
        angle = points[axis - 2] * F32(first / second)
        angle += points[axis - 1]
        angle *= per_unit * F32(second)
        angle += np.asarray(phase, F32)
        np.sin(angle, out=angle)
        angle *= np.asarray(amount, F32)
        angle *= F32(strength)
        points[axis] += angle

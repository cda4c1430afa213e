"""Questions about a surface's points: where rain falls on it, and whether it is a ball."""

import numpy as np

from ..arrays import Array

ROUND_ENOUGH = 0.12  # how far a ball's points may stray from its radius, as a share of it


def rain(corners: Array, count: int, random: np.random.Generator, metric: Array) -> Array:
    """Places spread evenly over triangles, given as (count, 3, xyz) before they are scaled by `metric`."""
    sides = (corners[:, 1:] - corners[:, :1]) * metric
    total = np.cumsum(np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1), dtype=np.float64)
    picked = corners[np.searchsorted(total, random.random(count) * total[-1])]
    return (random.dirichlet((1, 1, 1), count)[..., None] * picked).sum(axis=1)


def ball(points: Array) -> tuple[float, ...]:
    """The centre and radius of the sphere that the points lie on. The radius is 0 if they lie on none."""
    sample = points[:: len(points) // 2000 | 1].astype(np.float64)
    fit, _, rank, _ = np.linalg.lstsq(
        np.column_stack([2 * sample, np.ones(len(sample))]), (sample**2).sum(axis=1), rcond=1e-4
    )
    distances = np.linalg.norm(sample - fit[:3], axis=1)
    # A box's eight corners lie on a sphere too.
    is_ball = (
        rank == 4
        and len(points) > 24
        and distances.std() < ROUND_ENOUGH * distances.mean() < ROUND_ENOUGH * np.ptp(sample, axis=0).max()
    )
    return (*fit[:3].tolist(), float(distances.mean())) if is_ball else (0.0, 0.0, 0.0, 0.0)


def carried(points: Array, before: Array, after: Array) -> Array | None:
    """The points, under the one transform that takes all of `before` to `after`. None if there is none."""
    was_at, is_at = before.mean(axis=0), after.mean(axis=0)
    matrix = np.linalg.lstsq(before - was_at, after - is_at, rcond=1e-5)[0]
    if np.abs((before - was_at) @ matrix + is_at - after).max() > 1e-5 * np.abs(after).max():
        return None
    # What lies off a flat `before` keeps its distance, as nothing says where it should go.
    flat = np.linalg.lstsq(before - was_at, before - was_at, rcond=1e-5)[0]
    return (points - was_at) @ (matrix + np.eye(3) - flat) + is_at

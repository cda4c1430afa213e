"""The inside of a mesh, as upright chords. Each runs between two triangles, so particles on it follow the mesh."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .spread import F32, hilbert_order

COLUMNS = 200  # across the longer side
NUDGE = np.array([[0.50137], [0.49713]])  # keeps columns off the edges of tidy meshes


class Chords(NamedTuple):
    triangles: Array  # at the lower and the upper end
    weights: Array  # there, of the triangle's three corners: (end, corner, chord)
    lengths: Array
    width: float  # of a column


def chords(points: Array, triangles: Array) -> Chords:
    low = points[:2].min(axis=1, keepdims=True)
    width = max(float(np.ptp(points[:2], axis=1).max()), 1e-20) / COLUMNS
    corners = ((points[:2] - low) / width - NUDGE)[:, triangles.T]  # (x or y, corner, triangle)
    first = np.ceil(corners.min(axis=1)).astype(np.int64)
    across, deep = np.floor(corners.max(axis=1)).astype(np.int64) - first + 1
    # Every column inside each triangle's box, and then those that pass through the triangle itself.
    owner = np.repeat(np.arange(len(triangles)), across * deep)
    number = np.arange(len(owner)) - (np.cumsum(across * deep) - across * deep)[owner]
    column = first[:, owner] + np.stack(np.divmod(number, deep[owner]))
    x, y = corners[:, :, owner] - column[:, None]
    areas = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
    is_hit = (areas > 0).all(axis=0) | (areas < 0).all(axis=0)
    owner, column, areas = owner[is_hit], column[:, is_hit], areas[:, is_hit]
    weights = areas / areas.sum(axis=0)
    height = (points[2, triangles[owner].T] * weights).sum(axis=0)

    order = np.argsort(height, kind="stable")
    order = order[hilbert_order(*column[:, order])] if len(order) else order
    is_same = (np.diff(column[:, order], axis=1) == 0).all(axis=0)
    # Faces entered less faces left, counted from the foot of each column, so parts may overlap.
    depth = np.cumsum(np.sign(areas[0, order]))
    feet = np.flatnonzero(np.append(True, ~is_same))[: len(order)]
    depth -= np.repeat(np.append(0, depth)[feet], np.diff(feet, append=len(order)))
    inside = np.flatnonzero(is_same & (depth[:-1] != 0))
    ends = np.stack([order[inside], order[inside + 1]])
    return Chords(owner[ends], weights[:, ends].swapaxes(0, 1).astype(F32), np.diff(height[ends], axis=0)[0], width)

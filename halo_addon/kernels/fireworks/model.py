"""A firework whose stars cover a mesh. Sparks hide nothing, so shading and creases have to show its form."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...arrays import GOLDEN, Array
from ...core.effect import Values
from ...shapes.spread import equal_steps
from .firework import F32, Firework

KEY_LIGHT = np.array([-0.35, -0.8, 0.49], F32)
SMOOTH = 0.25  # radians of bend below which an edge is no crease
MOST_ON_CREASES = 0.45


class ModelMesh(NamedTuple):
    points: Array
    triangles: Array  # three points each
    colors: Callable[[Array, Array], Array]  # at places given as triangles, and the weights of their corners

    def arrays(self) -> tuple[Array, Array, Array]:
        """With the colour at the middle of each triangle."""
        count = len(self.triangles)
        return self.points, self.triangles, self.colors(np.arange(count), np.full((count, 3), 1 / 3))


class Model(Firework):
    def randomize(self, values: Values, source: ModelMesh) -> int:
        corners = source.points[source.triangles]
        low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
        first, second, third = ((corners - (low + high) / 2) / (high - low).max()).transpose(1, 0, 2)
        normals = np.cross(second - first, third - first)
        areas = np.linalg.norm(normals, axis=1)
        normals /= np.maximum(areas, F32(1e-20))[:, None]

        sides = (
            np.stack([first, second, third], axis=1).reshape(-1, 3),
            np.stack([second, third, first], axis=1).reshape(-1, 3),
        )
        creases = _bends(source.triangles, normals) * np.linalg.norm(sides[1] - sides[0], axis=1)
        on_creases = int(values.count * min(float(creases.sum()) / 30, MOST_ON_CREASES))
        edge, along = equal_steps(creases, on_creases)
        face, depth = equal_steps(areas, values.count - on_creases)
        across = (np.arange(len(face)) * GOLDEN + self.random.random()) % 1
        inward = second[face] - first[face] + across[:, None] * (third - second)[face]
        on_faces = first[face] + np.sqrt(depth)[:, None] * inward
        self._homes = np.concatenate([on_faces, sides[0][edge] + along[:, None] * (sides[1] - sides[0])[edge]]).astype(
            F32
        )

        owner = np.concatenate([face, edge // 3])
        lit = np.maximum(normals[owner] @ KEY_LIGHT, 0)
        reach = np.sqrt(depth)
        weights = np.zeros((len(owner), 3))
        weights[: len(face)] = np.stack([1 - reach, reach * (1 - across), reach * across], axis=1)
        rows = np.arange(len(face), len(owner))
        weights[rows, edge % 3], weights[rows, (edge + 1) % 3] = 1 - along, along
        shading = 0.05 + np.concatenate([0.6 * lit[: len(face)] ** 3, lit[len(face) :]])
        self.tints = source.colors(owner, weights) * shading[:, None]
        return values.count

    def homes(self, values: Values) -> Array:
        return self._homes * values.size


def _bends(triangles: Array, normals: Array) -> Array:
    """For each side of each triangle, how sharply the surface bends there. An open edge counts as a right angle."""
    ends = np.sort(np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2).reshape(-1, 2).astype(np.int64))
    names = ends[:, 0] << 32 | ends[:, 1]
    order = np.argsort(names)
    shared = np.flatnonzero(np.diff(names[order]) == 0)
    one, other = order[shared], order[shared + 1]
    bends = np.full(len(names), np.pi / 2)
    bends[one] = bends[other] = np.arccos((normals[one // 3] * normals[other // 3]).sum(axis=1).clip(0, 1))
    return np.maximum(bends - SMOOTH, 0) ** 2

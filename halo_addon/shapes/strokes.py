"""Edges joined into strokes, along which particles can be spread and can flow."""

import numpy as np

from ..arrays import Array
from .spread import F32, Anchors

MOST_JOINED = 300_000  # edges; past this, each is a stroke of its own
CREASE = 0.5  # radians of bend from which an edge is part of an outline
TIP = 0.04  # the share of an open stroke, at each end, in which flowing particles shrink away


class Strokes:
    def __init__(self, points: Array, edges: Array) -> None:
        self.edges = (_joined(edges) if len(edges) <= MOST_JOINED else edges).T.copy()
        lengths = np.linalg.norm(points[:, self.edges[1]] - points[:, self.edges[0]], axis=0)
        self._reached = np.concatenate([[0], np.cumsum(lengths, dtype=np.float64)])
        self.length = float(self._reached[-1])
        firsts = np.flatnonzero(np.append(True, self.edges[0, 1:] != self.edges[1, :-1]))
        bounds = np.append(firsts, len(edges))
        self._begins, self._lengths = self._reached[firsts], np.maximum(np.diff(self._reached[bounds]), 1e-20)
        self._is_closed = self.edges[0, firsts] == self.edges[1, bounds[1:] - 1]

    def anchors(self, along: Array) -> Anchors:
        """`along` runs from 0 to 1 through all the strokes."""
        place = np.interp(along * np.float64(self.length), self._reached, np.arange(len(self._reached)))
        edge = np.minimum(place.astype(np.int32), self.edges.shape[1] - 1)
        share = (place - edge).astype(F32)
        return Anchors(self.edges.take(edge, axis=1), np.stack([1 - share, share]))

    def flowed(self, along: Array, distance: Array) -> tuple[Array, Array]:
        """Where particles are after going round their own strokes, and how much of their size they keep there."""
        reached = along * np.float64(self.length)
        stroke = np.searchsorted(self._begins, reached, "right") - 1
        begin, length = self._begins[stroke], self._lengths[stroke]
        through = (reached - begin + distance) / length
        through -= np.floor(through)
        kept = np.minimum(np.minimum(through, 1 - through) / TIP + self._is_closed[stroke], 1)
        return (begin + through * length) / self.length, kept.astype(F32)


def _joined(edges: Array) -> Array:
    """End to end, from the lowest vertex up. An open stroke begins at one of its ends."""
    beside: dict[int, list[int]] = {}
    for one, other in edges[::-1].tolist():
        beside.setdefault(one, []).append(other)
        beside.setdefault(other, []).append(one)
    joined = []
    for start in sorted(beside, key=lambda vertex: (len(beside[vertex]) % 2 == 0, vertex)):
        while beside[vertex := start]:
            while beside[vertex]:
                beside[following := beside[vertex].pop()].remove(vertex)
                joined.append((vertex, following))
                vertex = following
    return np.array(joined, np.int32).reshape(-1, 2)


def outline(normals: Array, triangles: Array, edges: Array) -> Array:
    """The edges that are loose, open or creased."""

    def named(pairs: Array) -> Array:
        return pairs.min(axis=-1).astype(np.int64) << 32 | pairs.max(axis=-1)

    sides = named(np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2)).ravel()
    order = np.argsort(sides, kind="stable")
    shared = np.flatnonzero(np.diff(sides[order]) == 0)
    one, other = normals[:, order[shared] // 3], normals[:, order[shared + 1] // 3]
    # A sliver has no normal, and makes no crease.
    is_smooth = ((one * other).sum(axis=0) > np.cos(CREASE)) | ~one.any(axis=0) | ~other.any(axis=0)
    return edges[~np.isin(named(edges), sides[order[shared[is_smooth]]])]

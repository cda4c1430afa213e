"""Particles spread evenly over a shape. They are tied to its vertices, so they follow when it moves or deforms."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, chunks

F32 = np.float32
# Multiples of these, modulo 1, cover a square more evenly than any others.
PLASTIC = (0.7548776662466927, 0.5698402909980532)


class Anchors(NamedTuple):
    """Each particle's place, as a weighted sum of vertices. Here and below, the last axis runs over the particles."""

    vertices: Array
    weights: Array

    def place(self, points: Array) -> Array:
        """From the shape's vertices as rows of x, y and z, the particles' in the same form."""
        placed = np.zeros((3, self.vertices.shape[1]), F32)
        for part in chunks(placed.shape[1]):
            for vertices, weights in zip(self.vertices[:, part], self.weights[:, part], strict=True):
                placed[:, part] += points.take(vertices, axis=1) * weights
        return placed


class Spread(NamedTuple):
    anchors: Anchors
    offset: Array | None  # added to the anchors' place
    color: Array | None  # None if the shape has no colours of its own
    normal: Array
    along: Array  # from 0 to 1: the order in which a pen would draw it
    area: float  # that the particles cover, as seen from one side; 0 for lines
    length: float = 0.0  # of the lines

    def place(self, points: Array) -> Array:
        placed = self.anchors.place(points)
        return placed if self.offset is None else np.add(placed, self.offset, out=placed)

    def in_order(self, order: Array) -> "Spread":
        offset, color = (None if rows is None else rows.take(order, axis=1) for rows in (self.offset, self.color))
        anchors = Anchors(*(rows.take(order, axis=1) for rows in self.anchors))
        return Spread(anchors, offset, color, self.normal.take(order, axis=1), self.along[order], *self[5:])


def equal_steps(weights: Array, count: int, phase: float = 0.5) -> tuple[Array, Array]:
    """Equal steps through the total weight, which leave no bald patch: each one's item, and how far through it."""
    total = np.cumsum(weights, dtype=np.float64)
    steps = (np.arange(count) + phase) / max(count, 1) * total[-1]
    items = np.searchsorted(total, steps).clip(max=len(total) - 1)
    return items, (1 - (total[items] - steps) / np.maximum(weights[items], 1e-30)).clip(0, 1)


def in_square(count: int, phase: float) -> Array:
    """Two rows of numbers from 0 to 1, of which any run covers the square evenly."""
    return ((np.arange(count) * np.array(PLASTIC)[:, None] + phase) % 1).astype(F32)


def hilbert_order(x: Array, y: Array) -> Array:
    """The order of some cells along a curve that never jumps, so that equal steps along it are even in the plane."""
    x, y, rank = x.astype(np.int32), y.astype(np.int32), np.zeros(len(x), np.int32)
    for bit in reversed(range(int(max(x.max(), y.max())).bit_length())):
        right, up = x >> bit & 1, y >> bit & 1
        rank = rank << 2 | 3 * right ^ up
        mirror, swap = -(right & ~up), (x ^ y) & (up - 1)
        x, y = x ^ swap ^ mirror, y ^ swap ^ mirror
    return np.argsort(rank, kind="stable")


def left_to_right(x: Array) -> Array:
    return ((x - x.min()) / max(np.ptp(x), 1e-20)).astype(F32)

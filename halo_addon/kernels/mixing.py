"""Positions as a weighted sum of stored shapes, which is all that a burst does from frame to frame."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ..arrays import CHUNK, Array, buffers, chunks

F32 = np.float32
BLOCK = 400_000  # numbers that are scaled and then shifted while they are still in the processor's cache


def scale_and_shift(shape: Array, scale: Array | float, shift: Array | None, out: Array) -> None:
    """out = shape * scale + shift, all flat. An array that is shorter than the shape is repeated."""
    is_tiled = isinstance(scale, np.ndarray)
    period = len(shift if shift is not None else scale if is_tiled else shape)
    whole = len(shape) - len(shape) % period
    parts = list(chunks(whole, max(BLOCK // period, 1) * period))
    if whole < len(shape):
        parts.append(slice(whole, len(shape)))
    for part in parts:
        width = min(period, part.stop - part.start)
        rows, result = shape[part].reshape(-1, width), out[part].reshape(-1, width)
        if is_tiled or scale != 1 or shift is None:
            rows = np.multiply(rows, scale[:width] if is_tiled else scale, out=result)
        if shift is not None:
            np.add(rows, shift[:width], out=result)


# A stored array with a row for each copy, and its weight for each copy and group.
Term = tuple[Array, Array]


class Piece(NamedTuple):
    copies: slice
    groups: slice
    points: slice


class Mixer:
    """For trails. The sparks of each copy fall into groups, and a group shares its weights."""

    def __init__(self, copies: int, sparks: int, corners: int, groups: int) -> None:
        # With no sparks left over, the pieces lie end to end, which is twice as fast in numpy.
        groups = next((near for near in range(groups - groups // 4, 2 * groups) if not sparks % near), groups)
        each, left_over = divmod(sparks, groups)
        self.group_sizes = np.array([each] * (groups if each else 0) + [1] * left_over, int)
        self._copies, (self._spare,) = copies, buffers(1, 3 * CHUNK)
        self._pieces: list[Piece] = []
        whole = groups if each else 0
        self._cut(0, whole, 0, each * corners)
        self._cut(whole, left_over, whole * each * corners, corners)

    def _cut(self, first_group: int, groups: int, start: int, size: int) -> None:
        """Divide some groups of `size` points into pieces that stay in the processor's cache."""
        if groups * size <= CHUNK:
            span, points = slice(first_group, first_group + groups), slice(start, start + groups * size)
            self._pieces += [
                Piece(copies, span, points)
                for copies in chunks(self._copies * bool(groups), CHUNK // max(groups * size, 1))
            ]
            return
        for copy, group, part in product(chunks(self._copies, 1), range(groups), chunks(size)):
            points = slice(start + group * size + part.start, start + group * size + part.stop)
            self._pieces.append(Piece(copy, slice(first_group + group, first_group + group + 1), points))

    def _weighted(self, piece: Piece, array: Array, weight: Array, width: int, out: Array | None = None) -> Array:
        values = array[piece.copies, width * piece.points.start : width * piece.points.stop]
        out = self._spare[: values.size].reshape(values.shape) if out is None else out
        weight = weight[piece.copies, piece.groups, None]
        grouped = (*weight.shape[:2], -1)
        np.multiply(values.reshape(grouped), weight, out=out.reshape(grouped))
        return out

    def mix(self, position: Array, shapes: Sequence[Term], drops: Sequence[tuple[int, Array, Array]]) -> None:
        """Write the sum of the shapes. Each of `drops` is added to one axis only."""
        rows = position.reshape(self._copies, -1)
        first, *shapes = ((array, weight.astype(F32)) for array, weight in shapes)
        drops = [(axis, array, weight.astype(F32)) for axis, array, weight in drops]
        for piece in self._pieces:
            out = self._weighted(piece, *first, 3, rows[piece.copies, 3 * piece.points.start : 3 * piece.points.stop])
            for term in shapes:
                out += self._weighted(piece, *term, 3)
            for axis, array, weight in drops:
                out[:, axis::3] += self._weighted(piece, array, weight, 1)

"""A picture or a text as a shape: its lit cells, and the outline round them."""

import numpy as np

from ..arrays import Array
from .shape import NO_TRIANGLES, Shape
from .spread import F32, Anchors, Spread, equal_steps, hilbert_order, in_square, left_to_right

COLUMNS = 1024  # cells across the picture's longer side
SMOOTHING = 6  # rounds in which the outline loses the steps of the cells
LINE_GAP = 0.25  # an empty band that is this high, beside the tallest full one, parts two lines of text


class PictureShape(Shape):
    def __init__(self, name: str, cells: Array, has_colors: bool) -> None:
        """`cells` are those of pictures/cells.py."""
        y, x = np.nonzero(cells[..., 3])
        self.cells = cells = np.pad(cells[y.min() : y.max() + 1, x.min() : x.max() + 1], ((2, 2), (2, 2), (0, 0)))
        self._middle = np.array(cells.shape[1::-1], F32)[:, None] / 2
        self._step, self._has_colors = F32(1 / (max(cells.shape[:2]) - 4)), has_colors
        self._corners, edges = _outline(cells[..., 3] > 0)
        super().__init__(name, self._placed(_smoothed(self._corners, edges)).T, NO_TRIANGLES, edges)

    def _placed(self, cells: Array) -> Array:
        return np.append((cells - self._middle) * self._step, np.zeros((1, cells.shape[1])), axis=0).astype(F32)

    def _has_surface(self) -> bool:
        return True

    def _on_surface(self, count: int, phase: float) -> Spread:
        y, x = np.nonzero(self.cells[..., 3])
        cell = hilbert_order(x, y)[equal_steps(np.ones(len(x)), count, phase)[0]]
        offset = self._placed(np.stack([x[cell], y[cell]]) + in_square(count, phase))
        color = self.cells[y[cell], x[cell], :3].T.copy() if self._has_colors else None
        anchors = Anchors(np.zeros((0, count), np.int32), np.zeros((0, count), F32))
        facing = np.broadcast_to(np.array([[0], [0], [1]], F32), offset.shape)
        return Spread(anchors, offset, color, facing, left_to_right(offset[0]), len(x) * float(self._step) ** 2)

    def _vertex_color(self, anchors: Anchors) -> Array | None:
        """The brightest nearby, as the cells on an edge are dim."""
        x, y = self._corners
        near = [self.cells[y + up, x + right, :3] for up in range(-2, 2) for right in range(-2, 2)]
        return anchors.place(np.max(near, axis=0).T.copy()) if self._has_colors else None


def _outline(lit: Array) -> tuple[Array, Array]:
    """The corners between lit and dark cells, in reading order, and the edges that join them."""
    upright_y, upright_x = np.nonzero(lit[:, 1:] != lit[:, :-1])
    level_y, level_x = np.nonzero(lit[1:] != lit[:-1])
    x = np.concatenate([upright_x + 1 + np.array([[0], [0]]), level_x + np.array([[0], [1]])], axis=1)
    y = np.concatenate([upright_y + np.array([[0], [1]]), level_y + 1 + np.array([[0], [0]])], axis=1)
    side = max(lit.shape) + 1
    names, edges = np.unique((_line_numbers(lit)[y] * side + x) * side + y, return_inverse=True)
    return np.stack([names // side % side, names % side]), edges.reshape(2, -1).T.astype(np.int32)


def _line_numbers(lit: Array) -> Array:
    """For each row, its line of text, counted from the top."""
    starts, stops = (np.flatnonzero(np.diff(lit.any(axis=1))) + 1).reshape(-1, 2).T
    parts = starts[1:][starts[1:] - stops[:-1] > LINE_GAP * (stops - starts).max()]
    return len(parts) - np.searchsorted(parts, np.arange(len(lit)), "right")


def _smoothed(corners: Array, edges: Array) -> Array:
    ends, others, places = edges.ravel(), edges[:, ::-1].ravel(), corners.astype(float)
    for _ in range(SMOOTHING):
        places = (places + np.stack([np.bincount(ends, row[others]) for row in places]) / np.bincount(ends)) / 2
    return places

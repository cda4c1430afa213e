"""Pictures that we draw ourselves: filled triangles for text and SVG, and the built-in design."""

import math
from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..core.color import RGB, from_hex
from ..core.errors import HaloError

F32 = np.float32


def paint(layers: Sequence[tuple[Array, RGB]], size: int) -> Array:
    """A picture, `size` pixels on its longer side, of layers of (triangles as (count, 3, xy), colour)."""
    points = np.concatenate([np.zeros((0, 2)), *(triangles.reshape(-1, 2) for triangles, _ in layers)])
    if not len(points) or not np.ptp(points, axis=0).all():
        raise HaloError("It has no shapes to draw")
    low, extent = points.min(axis=0), np.ptp(points, axis=0)
    width, height = np.maximum(np.round(extent / extent.max() * size), 1).astype(int)
    picture = np.zeros((height, width, 4), F32)
    for triangles, color in layers:
        if len(triangles):
            scaled = (triangles - low) / extent * (width, height)
            # Only the layer's own box is worked on, as a logo can have thousands of layers.
            left, bottom = np.floor(scaled.min(axis=(0, 1))).astype(int)
            right, top = np.ceil(scaled.max(axis=(0, 1))).astype(int)
            box = picture[bottom:top, left:right]
            box[_covered(scaled - (left, bottom), *box.shape[:2])] = (*color, 1)
    return picture


def _covered(triangles: Array, height: int, width: int) -> Array:
    """Count, along each row of pixel centres, the triangles entered less those left."""
    first, second = (triangles[:, 1:] - triangles[:, :1]).transpose(1, 2, 0)
    winding = np.repeat(np.sign(first[0] * second[1] - first[1] * second[0]), 3)
    start, end = triangles.reshape(-1, 2), np.roll(triangles, -1, axis=1).reshape(-1, 2)
    falling = start[:, 1] > end[:, 1]
    low, high = np.where(falling[:, None], end, start), np.where(falling[:, None], start, end)
    from_row, to_row = (np.ceil(point[:, 1] - 0.5).astype(int).clip(0, height) for point in (low, high))
    crossed = to_row - from_row
    edge = np.repeat(np.arange(len(start)), crossed)
    row = np.arange(len(edge)) - (np.cumsum(crossed) - crossed - from_row)[edge]
    rise = (high - low)[edge]
    column = (
        np.ceil(low[edge, 0] + (row + 0.5 - low[edge, 1]) * rise[:, 0] / rise[:, 1] - 0.5).astype(int).clip(0, width)
    )
    steps = np.bincount(row * (width + 1) + column, (winding * np.where(falling, 1, -1))[edge], height * (width + 1))
    return np.cumsum(steps.reshape(height, width + 1), axis=1)[:, :-1] > 0.5


def built_in_design(size: int = 256) -> Array:
    """A gold star in a wreath of petals."""
    y, x = np.mgrid[-1 : 1 : size * 1j, -1 : 1 : size * 1j]
    radius, turn = np.hypot(x, y), np.arctan2(x, y) / math.tau
    picture = np.zeros((size, size, 4), F32)

    def fill(inside: Array, inner: str, outer: str, blend: Array) -> None:
        colors = np.array([from_hex(inner), from_hex(outer)])
        picture[inside, :3] = colors[0] + blend[inside, None].clip(0, 1) * (colors[1] - colors[0])
        picture[inside, 3] = 1

    def off_axis(points: int, shift: float = 0) -> Array:
        return np.abs((turn * points + shift + 0.5) % 1 - 0.5) * math.tau / points

    along = (radius - 0.68) / 0.32
    fill(off_axis(10) * radius < 0.15 * np.sin(math.pi * along.clip(0, 1) ** 0.7) - 1e-6, "#FF2E88", "#9B4DFF", along)
    fill(np.hypot(off_axis(10, 0.5) * radius, radius - 0.92) < 0.05, "#FFFFFF", "#FFFFFF", radius)
    fill(np.abs(radius - 0.6) < 0.028, "#22D8FF", "#22D8FF", radius)
    angle = off_axis(5)
    fill(radius * (np.cos(angle) + 2.6 * np.sin(angle)) < 0.54, "#FFF0A8", "#FF9A14", radius / 0.4)
    return picture

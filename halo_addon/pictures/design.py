"""The picture that a firework draws until it is given one."""

import math

import numpy as np

from ..arrays import Array
from ..core.color import from_hex

F32 = np.float32


def built_in(size: int = 256) -> Array:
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

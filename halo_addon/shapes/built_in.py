"""The shapes that need no file."""

import math
from collections.abc import Callable

import numpy as np

from ..arrays import Array
from .shape import NO_TRIANGLES, Shape

Parts = tuple[Array, Array, Array]  # points, triangles and edges


def fitted(name: str, points: Array, triangles: Array, edges: Array) -> Shape:
    low, high = points.min(axis=0), points.max(axis=0)
    return Shape(f"The {name.lower()}", (points - (low + high) / 2) / ((high - low).max() or 1), triangles, edges)


def _loop(x: Array, y: Array, is_filled: bool = True) -> Parts:
    """Anticlockwise round the origin, which can see all of it."""
    rim = np.arange(len(x))
    edges = np.stack([rim, np.roll(rim, -1)], axis=1)
    fan = np.insert(edges, 0, len(x), axis=1) if is_filled else NO_TRIANGLES
    return np.stack([np.append(x, 0), np.append(y, 0), np.zeros(len(x) + 1)], axis=1), fan, edges


def _turn(steps: int) -> Array:
    return np.arange(steps) * (math.tau / steps)


def _heart() -> Parts:
    turn = -_turn(256)
    return _loop(16 * np.sin(turn) ** 3, np.cos(turn[:, None] * (1, 2, 3, 4)) @ (13, -5, -2, -1))


def _star() -> Parts:
    radius = np.tile([1, 0.4], 5)
    return _loop(-radius * np.sin(_turn(10)), radius * np.cos(_turn(10)))


def _lathed(radius: Array, height: Array, steps: int) -> Parts:
    """A profile that runs anticlockwise, turned round Z."""
    turn = _turn(steps)[:, None]
    points = np.stack(np.broadcast_arrays(radius * np.cos(turn), radius * np.sin(turn), height), axis=2)
    grid = np.arange(steps * len(radius)).reshape(steps, -1)
    beside = np.roll(grid, -1, axis=0)
    return _of_quads(points.reshape(-1, 3), np.stack([grid[:, :-1], beside[:, :-1], beside[:, 1:], grid[:, 1:]], 2))


def _of_quads(points: Array, quads: Array) -> Parts:
    quads = quads.reshape(-1, 4)
    edges = np.unique(np.sort(quads[:, [0, 1, 1, 2, 2, 3, 3, 0]].reshape(-1, 2)), axis=0)
    return points, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), edges


def _cube() -> Parts:
    faces = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
    return _of_quads(np.indices((2, 2, 2), float).reshape(3, -1).T, np.array(faces))


_POLE_TO_POLE, _ROUND_A_TUBE = np.linspace(0, math.pi, 25), np.linspace(0, math.tau, 25)
MAKERS: dict[str, Callable[[], Parts]] = {
    "RING": lambda: _loop(np.cos(_turn(256)), np.sin(_turn(256)), is_filled=False),
    "DISC": lambda: _loop(np.cos(_turn(128)), np.sin(_turn(128))),
    "PLANE": lambda: _loop(np.array([1.0, -1, -1, 1]), np.array([1.0, 1, -1, -1])),
    "LINE": lambda: (np.array([[0.0, 0, 0], [1, 0, 0]]), NO_TRIANGLES, np.array([[0, 1]])),
    "HEART": _heart,
    "STAR": _star,
    "SPHERE": lambda: _lathed(np.sin(_POLE_TO_POLE), -np.cos(_POLE_TO_POLE), 48),
    "TORUS": lambda: _lathed(1 + 0.35 * np.cos(_ROUND_A_TUBE), 0.35 * np.sin(_ROUND_A_TUBE), 64),
    "CUBE": _cube,
    "POINT": lambda: (np.zeros((1, 3)), NO_TRIANGLES, np.zeros((0, 2), np.int32)),
}

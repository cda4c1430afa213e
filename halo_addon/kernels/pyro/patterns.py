"""Where a shell throws its stars, as shares of its reach. Each gives three rows, and never the same twice."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from ...arrays import Array
from ..fireworks.shell import ball, tilt


def _uneven(directions: Array, random: Generator, spread: float = 0.035) -> Array:
    """A case never tears evenly: one side opens wider, and a few stars fall well short."""
    count = directions.shape[1]
    lumps = np.sin(random.normal(0, 1.7, (3, 3)) @ directions + random.uniform(0, math.tau, (3, 1))).sum(axis=0)
    short = np.where(random.random(count) < 0.07, random.uniform(0.55, 0.95, count), 1)
    return directions * ((1 + 0.03 * lumps + random.normal(0, spread, count)) * short)


def _ball(count: int, random: Generator) -> Array:
    directions = ball(count, random) @ tilt(*random.uniform(0, math.tau, 2))
    return _uneven(directions.T, random)


def _flat(across: Array, up: Array, random: Generator, pitch: float, roll: float) -> Array:
    drawn = np.stack([across, np.zeros_like(up), up], axis=1) + random.normal(0, 0.014, (len(up), 3))
    return (drawn @ tilt(pitch, roll)).T


def _ring(count: int, random: Generator) -> Array:
    angle = random.normal(np.arange(count), 0.22) * math.tau / count
    radius = random.normal(1, 0.018, count) + 0.025 * np.sin(2 * angle + random.uniform(0, math.tau))
    pitch = random.uniform(0.55, 1.15) * random.choice((-1, 1))
    return _flat(radius * np.cos(angle), radius * np.sin(angle), random, pitch, random.uniform(-0.7, 0.7))


def _heart(count: int, random: Generator) -> Array:
    turn = np.linspace(0, math.tau, 200)
    outline = np.sin(turn) ** 3, (np.cos(np.outer(turn, (1, 2, 3, 4))) @ (13, -5, -2, -1) + 2) / 16
    along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(outline)))])
    across, up = (np.interp(np.arange(count) / count * along[-1], along, each) for each in outline)
    return _flat(across, up, random, random.uniform(-0.4, 0.4), random.uniform(-0.3, 0.3))


def _palm(count: int, random: Generator) -> Array:
    return _uneven(ball(count, random, lowest=-0.35).T + random.normal(0, 0.07, (3, count)), random, 0.06)


def _cloud(count: int, random: Generator) -> Array:
    return _ball(count, random) * random.random(count) ** 0.4


def _tuft(count: int, random: Generator) -> Array:
    return 0.8 * _cloud(count, random) + [[random.normal(0, 0.35)], [0], [1.3]]


def _comet(count: int, random: Generator) -> Array:
    return random.normal((0, 0, 1), (0.02, 0.02, 0.035), (count, 3)).T


def _mine(count: int, random: Generator) -> Array:
    return random.normal((0, 0, 1), (0.15, 0.15, 0.06), (count, 3)).T * (1 - 0.6 * random.random(count) ** 1.5)


PATTERNS: dict[str, Callable[[int, Generator], Array]] = {
    "BALL": _ball, "CROSSETTE": _ball, "RING": _ring, "HEART": _heart, "PALM": _palm, "TUFT": _tuft,
    "CLOUD": _cloud, "FLASH": _cloud, "SHELLS": _cloud, "COMET": _comet, "MINE": _mine,
}  # fmt: skip

"""The classic shells: stars thrown in a pattern."""

import math
from typing import Any

import numpy as np

from ...arrays import GOLDEN, Array
from ...core.effect import Values
from ..flight import spread
from .firework import F32, Firework

GOLDEN_TURN = math.tau * (1 - GOLDEN)
PALM_ARMS = 9
SPLIT_AT = 0.45  # share of the spread at which a crossette splits


class Shell(Firework):
    holds = False

    def randomize(self, values: Values, source: object) -> int:
        self._splits: Array | None = None
        count, random = values.count, self.random
        if values.pattern == "RING":
            angle = np.arange(count) * math.tau / count
            flat = np.stack([np.cos(angle), np.zeros(count), np.sin(angle)], axis=1)
            homes = flat @ tilt(random.uniform(0.5, 0.9), random.uniform(-0.6, 0.6)) + random.normal(
                0, 0.008, (count, 3)
            )
        elif values.pattern == "PALM":
            arms = ball(PALM_ARMS, random, lowest=-0.25) * random.uniform(0.85, 1, (PALM_ARMS, 1))
            homes = arms[np.arange(count) % PALM_ARMS] * random.uniform(0.88, 1, (count, 1)) + random.normal(
                0, 0.012, (count, 3)
            )
        elif values.pattern == "CROSSETTE":
            parent, branch = np.divmod(np.arange(count), 4)
            homes = ball(int(parent[-1]) + 1, random)[parent] * 0.72
            angle = random.uniform(0, math.tau, count)[parent] + branch * math.pi / 2
            self._splits = 0.16 * np.stack([np.cos(angle), 0.4 * np.sin(angle + parent), np.sin(angle)], axis=1)
        else:
            homes = ball(count, random) * random.uniform(0.92, 1, (count, 1))
        self._homes = (homes / 2).astype(F32)
        return count

    def homes(self, values: Values) -> Array:
        return self._homes * values.size

    def detours(self, total: int) -> Array | None:
        return self._splits

    def detour(self, values: Values, times: Array | float, flown: Array | float) -> Any:
        return spread(times - SPLIT_AT * values.spread_time, values.spread_time, values.drag)


def ball(count: int, random: np.random.Generator, lowest: float = -1.0) -> Array:
    """Directions spread evenly above a height, shaken enough to hide their spiral."""
    z = lowest + (1 - lowest) * (np.arange(count) + 0.5) / count
    angle, across = np.arange(count) * GOLDEN_TURN + random.uniform(0, math.tau), np.sqrt(1 - z * z)
    directions = np.stack([across * np.cos(angle), across * np.sin(angle), z], axis=1)
    directions += random.normal(0, min(0.7 / math.sqrt(count), 0.08), (count, 3))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def tilt(pitch: float, roll: float) -> Array:
    (cp, cr), (sp, sr) = np.cos([pitch, roll]), np.sin([pitch, roll])
    return np.array([(1, 0, 0), (0, cp, sp), (0, -sp, cp)]) @ np.array([(cr, 0, sr), (0, 1, 0), (-sr, 0, cr)])

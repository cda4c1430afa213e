"""The flight that every firework shares. t = 0 is the burst, at the object's origin."""

import math
from typing import Any

import numpy as np

from ..arrays import Array
from ..core.effect import Values
from ..effects.pyro.plan import FALL_DRAG

F32 = np.float32
DOWN = (0.0, 0.0, -1.0)
ROCKET_SPARKS = 240
ROCKET_HEAD = 6  # of them ride with the rocket
EMBER_LIFE = 0.55


def _maths(seconds: Array | float) -> tuple[Any, Any, Any]:
    """For one number, Python's own functions are ten times quicker than numpy's."""
    return (np.minimum, np.maximum, np.expm1) if isinstance(seconds, np.ndarray) else (min, max, math.expm1)


def spread(seconds: Array | float, spread_time: float, drag: float) -> Any:
    """The share of its way that a spark has flown: fast at first, and at rest at 1 from `spread_time` on."""
    least, most, expm1 = _maths(seconds)
    gone, left = -drag * least(most(seconds / spread_time, 0), 1), math.exp(-drag)
    return (gone * left - expm1(gone)) / (-drag * left - math.expm1(-drag))


def fall(seconds: Array | float, gravity: float) -> Any:
    """How far a spark has sunk, against the air."""
    _, most, expm1 = _maths(seconds)
    gone = FALL_DRAG * most(seconds, 0)
    return gravity / FALL_DRAG**2 * (gone + expm1(-gone))


class Rocket:
    """The climb: a bright head, and embers that it sheds on the way."""

    def __init__(self, values: Values) -> None:
        self.count = ROCKET_SPARKS if values.launch_height else 0
        random = np.random.default_rng([values.seed, 2])
        self._lean = random.normal(0, 0.04, 2)
        self._shed = np.sqrt(random.random(self.count))  # share of the climb still to go; most where it is fastest
        self._life = EMBER_LIFE * (0.25 + 0.75 * random.random(self.count) ** 2)
        self._kick = random.normal(0, 0.035, (self.count, 3))
        self._is_head = np.arange(self.count) < ROCKET_HEAD
        self._kick[self._is_head] = 0
        self.luck = random.random(self.count)

    def lives(self, values: Values) -> tuple[Array, Array]:
        """When each spark is born, and when it dies."""
        born = -values.climb_time * np.where(self._is_head, 1, self._shed)
        return born, np.where(self._is_head, 0, born + self._life)

    def at(self, values: Values, seconds: float, down: tuple[float, ...]) -> tuple[Array, Array]:
        """Each spark's place and diameter."""
        born, dies = self.lives(values)
        age = np.maximum(seconds - born, 0)
        to_go = np.where(self._is_head, min(max(-seconds / values.climb_time, 0), 1), self._shed)
        below = values.launch_height * to_go**2
        place = self._kick * (values.size * -np.expm1(-2 * age))[:, None]
        place[:, :2] += (below * to_go)[:, None] * self._lean
        place[:, 2] -= below
        place += np.outer(~self._is_head * fall(age, values.gravity), down)
        alive = (born <= seconds) & (seconds < dies)
        return place, alive * values.size * np.where(self._is_head, 0.03, 0.008 + 0.012 * self.luck)

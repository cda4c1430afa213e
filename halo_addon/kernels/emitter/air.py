"""How far gravity and the wind carry a particle that the air slows: dv/dt = drag · (wind − v) − gravity."""

import math
from typing import Any

import numpy as np

from ...arrays import Array
from ...timeline.moment import Moment
from ...timeline.tally import Tally

NO_DRAG, SLIGHT_DRAG = 1e-3, 0.05
STEPS = 2  # in a frame, in each of which keyed forces hold
_FORCES = (("wind_x",), ("wind_y",), ("wind_z", "gravity"))


def coasted(seconds: Any, drag: float) -> Any:
    """The way that is flown from a speed of 1."""
    if drag < NO_DRAG:
        return seconds
    # expm1 is many times slower, and needed only where exp would lose the digits.
    lost = np.expm1(seconds * -drag) if drag < SLIGHT_DRAG else np.exp(seconds * -drag) - 1
    return lost * (-1 / drag)


def pulled(seconds: Any, coasting: Any, drag: float) -> Any:
    """The way that is flown from rest, under a pull of 1. `coasting` is `coasted` for the same seconds."""
    return seconds * seconds * 0.5 if drag < NO_DRAG else (seconds - coasting) * (1 / drag)


class Air:
    """Holds between two of the effect's seconds."""

    def __init__(self, moment: Moment, clock: Tally, first: float, last: float) -> None:
        self._drag, self._step = moment.values.drag, 1 / (STEPS * moment.fps)
        self._steady: dict[int, float] = {}
        self._keyed: dict[int, Array] = {}  # for each step, the place and speed of a particle from rest, and the pull
        self._first = math.floor(first / self._step) - 1
        for axis, names in enumerate(_FORCES):
            is_keyed, frames = not moment.history.tracks.keys().isdisjoint(names), np.zeros(0)
            if is_keyed:
                frames = clock.frames_of((np.arange(self._first, last / self._step + 2) + 0.5) * self._step)
            pull = self._drag * moment.setting(names[0], frames) - (axis == 2 and moment.setting("gravity", frames))
            if is_keyed:
                self._keyed[axis] = self._followed(np.broadcast_to(pull, frames.shape))
            elif pull:
                self._steady[axis] = float(pull)

    def _after(self, place: Any, speed: Any, pull: Any, seconds: Any) -> tuple[Any, Any]:
        coasting = coasted(seconds, self._drag)
        place = place + speed * coasting + pull * pulled(seconds, coasting, self._drag)
        return place, speed + (pull - speed * self._drag * (self._drag >= NO_DRAG)) * coasting

    def _followed(self, pulls: Array) -> Array:
        states = [(0.0, 0.0)]
        for pull in pulls[:-1].tolist():
            states.append(self._after(*states[-1], pull, self._step))
        return np.vstack([np.transpose(states), pulls])

    def _state(self, axis: int, seconds: Array) -> tuple[Array, Array]:
        table = self._keyed[axis]
        step = (np.floor(seconds / self._step) - self._first).clip(0, table.shape[1] - 1)
        place, speed, pull = table.take(step.astype(np.intp), axis=1)
        return self._after(place, speed, pull, seconds - (step + self._first) * self._step)

    def carry(self, place: Array, born: Array, age: Array, coasting: Array, scale: Array) -> None:
        """Add it to the places, whose rows are x, y and z."""
        if self._steady:
            way = pulled(age, coasting, self._drag)
            way *= scale
            for axis, pull in self._steady.items():
                place[axis] += way * pull
        for axis in self._keyed:
            (then, speed), (now, _) = self._state(axis, born), self._state(axis, born + age)
            place[axis] += (now - then - speed * coasted(age.astype(float), self._drag)) * scale

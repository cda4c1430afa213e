"""How far gravity and the wind carry a particle that the air slows: dv/dt = drag · (wind − v) − gravity."""

import math
from typing import Any

import numpy as np

from ...arrays import Array
from ...timeline.moment import Moment
from ...timeline.tally import Tally

F32 = np.float32
NO_DRAG, SLIGHT_DRAG = 1e-3, 0.05
STEPS = 2  # in a frame, in each of which keyed forces hold
SPARE = 48  # steps
_FORCES = (("wind_x",), ("wind_y",), ("wind_z", "gravity"))


def coasted(seconds: Any, drag: float) -> Any:
    """The way that is flown from a speed of 1."""
    if drag < NO_DRAG:
        return seconds
    # expm1 is many times slower, and needed only where exp would lose the digits.
    lost = np.expm1(seconds * -drag) if drag < SLIGHT_DRAG else np.exp(seconds * -drag) - 1
    return lost * (-1 / drag)


def pulled(seconds: Any, coasting: Any, drag: float, pull: Any) -> Any:
    """The way that is flown from rest. `coasting` is `coasted` for the same seconds."""
    way = seconds * seconds if drag < NO_DRAG else seconds - coasting
    way *= pull * (0.5 if drag < NO_DRAG else 1 / drag)
    return way


class Air:
    def __init__(self, moment: Moment, clock: Tally) -> None:
        self._moment, self._clock = moment, clock
        self._drag, self._step, self._steps = moment.values.drag, 1 / (STEPS * moment.fps), range(0)
        keyed = [axis for axis, names in enumerate(_FORCES) if not moment.history.tracks.keys().isdisjoint(names)]
        # For each step: the place and the speed of a particle that set off from rest, and the pull.
        self._keyed = dict.fromkeys(keyed, np.zeros(0))
        pulls = {axis: float(self._pull(axis, np.zeros(0))) for axis in range(3) if axis not in keyed}
        self._steady = {axis: pull for axis, pull in pulls.items() if pull}

    def _pull(self, axis: int, frames: Array) -> Any:
        wind, *gravity = (self._moment.setting(name, frames) for name in _FORCES[axis])
        return self._drag * wind - sum(gravity)

    def cover(self, first: float, last: float) -> None:
        """Follow the keyed forces between two of the effect's seconds, and some way on."""
        first, last = math.floor(first / self._step) - 1, math.ceil(last / self._step) + 1
        if self._keyed and not (first in self._steps and last in self._steps):
            self._steps = range(first - SPARE, last + SPARE)
            frames = self._clock.frames_of((np.array(self._steps) + 0.5) * self._step)
            self._keyed = {axis: self._followed(self._pull(axis, frames)) for axis in self._keyed}

    def _after(self, place: Any, speed: Any, pull: Any, seconds: Any) -> tuple[Any, Any]:
        coasting = coasted(seconds, self._drag)
        place = place + speed * coasting + pulled(seconds, coasting, self._drag, pull)
        return place, speed + (pull - speed * self._drag * (self._drag >= NO_DRAG)) * coasting

    def _followed(self, pulls: Array) -> Array:
        states = [(0.0, 0.0)]
        for pull in pulls[:-1].tolist():
            states.append(self._after(*states[-1], pull, self._step))
        return np.vstack([np.transpose(states), pulls])

    def _state(self, axis: int, seconds: Array) -> tuple[Array, Array]:
        table = self._keyed[axis]
        step = (np.floor(seconds / self._step) - self._steps.start).clip(0, table.shape[1] - 1)
        place, speed, pull = table.take(step.astype(np.intp), axis=1)
        return self._after(place, speed, pull, seconds - (step + self._steps.start) * self._step)

    def carry(self, place: Array, born: Array, age: Array, coasting: Array, scale: Array) -> None:
        """Add it to the places, whose rows are x, y and z."""
        for axis, pull in self._steady.items():
            row = place[axis]
            row += pulled(age, coasting, self._drag, scale * F32(pull))
        for axis in self._keyed:
            (then, speed), (now, _) = self._state(axis, born), self._state(axis, born + age)
            place[axis] += (now - then - speed * coasted(age.astype(float), self._drag)) * scale

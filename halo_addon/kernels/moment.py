"""Everything that a kernel may know about one instant."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..model.effect import Values
from .history import History


class Legs(NamedTuple):
    """The stretches of time between the flips of a switch, each as the distance travelled in it."""

    first_on: bool  # the switch during leg 0
    finished: Sequence[float]  # travel in legs 0, 1, ...; may run past the present
    number: int  # of the present leg
    travel: float  # so far in the present leg

    def is_on(self, leg: int) -> bool:
        return self.first_on != bool(leg % 2)


class Moment(NamedTuple):
    values: Values
    frame: float
    start: float  # the frame at which t = 0
    fps: float
    history: History
    remembers_from: float = -math.inf  # flips before this frame are forgotten
    eye: Any = None  # the camera's place in the object's space, for effects that face it

    @property
    def seconds(self) -> float:
        return (self.frame - self.start) / self.fps

    def at(self, frame: float) -> "Moment":
        """Another instant of the same shot."""
        if not self.history.tracks:
            return self._replace(frame=frame)
        traced = {name: track.at(frame) for name, track in self.history.tracks.items()}
        return self._replace(frame=frame, values=self.values._replace(**traced))

    def total(self, *rates: str) -> float:
        """The product of some settings, integrated over the seconds since the start."""
        scale, animated = self._split(rates)
        return scale * self.history.area(animated, self.start, self.frame)

    def _split(self, rates: tuple[str, ...]) -> tuple[float, tuple[str, ...]]:
        scale, animated = 1 / self.fps, ()
        for name in rates:
            if name in self.history.tracks:
                animated += (name,)
            else:
                scale *= getattr(self.values, name)
        return scale, animated

    def legs(self, switch: str, rates_off: tuple[str, ...], rates_on: tuple[str, ...]) -> Legs:
        track = self.history.tracks.get(switch)
        if track is None:
            on = bool(getattr(self.values, switch))
            return Legs(on, (), 0, self.total(*(rates_on if on else rates_off)))

        since = max(track.first, self.remembers_from)
        since = since if since > -math.inf else self.start
        flips = self.history.flips(switch, since, self.frame)
        first_on, number = bool(track.at(since)), bisect_right(flips, self.frame)
        rates = (self._split(rates_off), self._split(rates_on))

        def travel(leg: int, until: float) -> float:
            scale, animated = rates[first_on != bool(leg % 2)]
            return scale * self.history.area(animated, flips[leg - 1] if leg else self.start, until)

        finished = self.history.memo.setdefault(("legs", switch, since, self.start, rates), [])
        finished.extend(travel(leg, flips[leg]) for leg in range(len(finished), number))
        return Legs(first_on, finished, number, travel(number, self.frame))

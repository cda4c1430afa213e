"""A rate added up since the start, read both ways: the total at a frame, and the frame of a total."""

import math
from bisect import bisect_left, bisect_right
from typing import Any

import numpy as np

from ..arrays import Array
from .history import STEPS
from .moment import Moment

SEARCH = 20_000  # frames before the start in which a total is looked for, and after the last that was asked about


class Tally:
    """The rates are never negative. In a loop, what came before the start is the end of the first lap."""

    def __init__(self, moment: Moment, *rates: str) -> None:
        self._integral, self._start, self._lap = moment.integral(*rates), moment.start, moment.loop * moment.fps
        self.is_steady = moment.history.tracks.keys().isdisjoint(rates)
        self._latest = max(moment.frame, moment.start)
        self._pace = self._integral(moment.start + 1)  # in a frame, if it is steady

    def at(self, frame: float) -> float:
        self._latest = max(self._latest, frame)
        if frame >= self._start or not self._lap or self.is_steady:
            return self._integral(frame)
        laps, within = divmod(frame - self._start, self._lap)
        return self._integral(self._start + within) + laps * self._integral(self._start + self._lap)

    def along(self, frames: Any) -> Any:
        """For one frame, or an array of them."""
        if self.is_steady:
            return (frames - self._start) * self._pace
        return np.interp(frames, *self._table(np.min(frames), np.max(frames)))

    def frames_of(self, totals: Any) -> Any:
        """When it first came to each."""
        if self.is_steady:
            return self._start + (totals / self._pace if self._pace else 0 * totals)
        frames, reached = self._table(self._first_past(np.min(totals)) - 1, self._first_past(np.max(totals)))
        after = np.searchsorted(reached, totals).clip(1, len(reached) - 1)
        share = (totals - reached[after - 1]) / np.maximum(reached[after] - reached[after - 1], 1e-300)
        return frames[after - 1] + share.clip(0, 1) / STEPS

    def _first_past(self, total: float) -> int:
        """A whole frame. A total that is out of reach gets the frame at which the tally comes to a stop."""
        start, reach, way = math.floor(self._start), 64, 1 if total > 0 else -1
        limit = SEARCH + (math.ceil(self._latest - start) if way > 0 else 0)
        # The search spreads out from the start, as far frames are slow to add up.
        while way * ((farthest := self.at(start + way * reach)) - total) < 0 and reach < limit:
            reach = min(2 * reach, limit)
        frames = range(start, start + reach) if way > 0 else range(start - reach, start + 1)
        if way < 0 and total <= farthest:
            return frames.start + bisect_right(frames, farthest, key=self.at)
        return frames.start + bisect_left(frames, min(total, farthest) if way > 0 else total, key=self.at)

    def _table(self, first: float, last: float) -> tuple[Array, Array]:
        frames = np.arange(math.floor(first * STEPS), math.floor(last * STEPS) + 2) / STEPS
        return frames, np.array([self.at(frame) for frame in frames.tolist()])

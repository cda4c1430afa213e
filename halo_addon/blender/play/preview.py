"""Shows in the viewport what the pointer has done to an effect, without touching the scene's data."""

import math
from bisect import bisect_right
from collections.abc import Callable

from ...timeline.history import History, Track
from ...timeline.moment import Moment


class Preview:
    def __init__(self) -> None:
        self.lead = 0.0  # frames by which the effect has run on while the timeline stood still
        self.flips: list[float] = []  # the pointer enters, leaves, enters...
        self.hits: list[tuple[float, ...]] = []  # each is x, y, z, frame, strength and scale
        self.until = -math.inf  # the frame after which there is nothing more to watch
        self.parting: Callable[[Moment, float], Moment] | None = None  # adds the pointer as a field, given `lead`
        self._history = History({})

    @property
    def is_hovered(self) -> bool:
        return len(self.flips) % 2 == 1

    @property
    def is_empty(self) -> bool:
        return self.until == -math.inf and self.parting is None

    def flip(self, frame: float) -> None:
        if self.flips and frame <= self.flips[-1]:  # in and out within one frame
            self.flips.pop()
        else:
            self.flips.append(frame)

    def alter(self, moment: Moment) -> Moment:
        moment = moment._replace(frame=moment.frame + self.lead)
        if self.lead and moment.placed:  # the object stands still meanwhile
            moment = moment._replace(world=moment.world._replace(path=None))
        moment = self.parting(moment, self.lead) if self.parting else moment
        if not self.flips:
            return moment
        self._history = self._history.updated({**moment.history.tracks, "hover": self._hover(moment)})
        return moment._replace(history=self._history)

    def _hover(self, moment: Moment) -> Track:
        """The track that recording would give: the pointer's flips, and the existing keys before and after them."""
        flips, was = tuple(self.flips), moment.values.hover
        keyed = moment.history.tracks.get("hover") or Track(lambda _: was, flips[0], flips[0], was)
        resumes = math.inf
        if not self.is_hovered and "hover" in moment.history.tracks:
            later = moment.history.flips("hover", flips[-1], moment.frame + 1)
            resumes = later[0] if later else math.inf

        def at(frame: float) -> float:
            return bisect_right(flips, frame) % 2 == 1 if flips[0] <= frame < resumes else keyed.at(frame)

        first = min(keyed.first, flips[0] - 1)
        return Track(at, first, max(keyed.last, flips[-1]), (flips, keyed.stamp, resumes))

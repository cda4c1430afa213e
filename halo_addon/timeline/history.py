"""The past of animated settings: the area under a rate, and the frames at which a switch flips."""

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

STEPS = 4  # samples a frame; a power of two, so that whole frames fall exactly on the grid
BLOCK = 64  # frames sampled at a time
BISECTIONS = 8  # finds a flip to 1/1024 of a frame
UNBOUNDED_SEARCH = 1000  # frames searched for the peak of a track that never ends


@dataclass(frozen=True)
class Track:
    """One setting over time. It is constant before `first` and after `last`."""

    at: Callable[[float], float]
    first: float = -math.inf
    last: float = math.inf
    stamp: Hashable = None  # equal stamps mean equal values at every frame
    bounds: Callable[[], tuple[float, float]] = lambda: (-math.inf, math.inf)  # of its keys, where they are known


class History:
    """Answers questions about a set of tracks. No answer depends on the order of asking."""

    def __init__(self, tracks: Mapping[str, Track]) -> None:
        self.tracks = tracks
        self.memo: dict[Hashable, Any] = {}

    def updated(self, tracks: Mapping[str, Track]) -> "History":
        """The history of `tracks`, which keeps what is already worked out if they have not changed."""
        if tracks.keys() != self.tracks.keys() or any(
            track.stamp != self.tracks[name].stamp for name, track in tracks.items()
        ):
            return History(tracks)
        self.tracks = tracks
        return self

    def area(self, names: tuple[str, ...], start: float, end: float) -> float:
        """The integral of the product of some tracks, over frames."""
        if not names:
            return end - start
        return self._area_to(names, end) - self._area_to(names, start)

    def _rate(self, names: tuple[str, ...], frame: float) -> float:
        return math.prod([self.tracks[name].at(frame) for name in names])

    def _area_to(self, names: tuple[str, ...], frame: float) -> float:
        if ("area", names) not in self.memo:
            first = min(self.tracks[name].first for name in names)
            last = max(self.tracks[name].last for name in names)
            self.memo["area", names] = (first, last, math.floor(first) if first > -math.inf else 0, [], [])
        first, last, origin, later, earlier = self.memo["area", names]
        inside = min(max(frame, first), last)
        beyond = (frame - inside) * self._rate(names, frame) if frame != inside else 0.0

        sign, blocks = (1, later) if inside >= origin else (-1, earlier)
        block, place = divmod(abs(inside - origin) * STEPS, BLOCK * STEPS)
        while len(blocks) <= block:
            middles = origin + sign * (len(blocks) * BLOCK + (np.arange(BLOCK * STEPS) + 0.5) / STEPS)
            steps = [sign * self._rate(names, middle) / STEPS for middle in middles.tolist()]
            blocks.append(np.cumsum([blocks[-1][-1] if blocks else 0.0, *steps]))
        step = int(place)
        before, after = blocks[int(block)][step : step + 2].tolist()
        return before + (after - before) * (place - step) + beyond

    def flips(self, name: str, since: float, until: float) -> list[float]:
        """The frames after `since` at which a switch changes: all up to `until`, and perhaps more."""
        track = self.tracks[name]
        found, searched = self.memo.get(("flips", name, since), ([], since))
        while searched < min(until, track.last):
            state, end = track.at(searched), math.floor(searched) + BLOCK
            for step in range(math.floor(searched * STEPS) + 1, end * STEPS + 1):
                if track.at(step / STEPS) != state:
                    found.append(_flip_between(track, max((step - 1) / STEPS, since), step / STEPS))
                    state = not state
            searched = end
        self.memo["flips", name, since] = found, searched
        return found

    def widest(self, low: str, high: str) -> float | None:
        """The first whole frame at which two settings are farthest apart; None if neither moves."""
        if ("widest", low, high) not in self.memo:
            signed = [(sign, self.tracks[name]) for sign, name in ((-1, low), (1, high)) if name in self.tracks]
            first = min((track.first if track.first > -math.inf else 0 for _, track in signed), default=0)
            last = max((track.last for _, track in signed), default=0)
            frames = range(math.floor(first), math.ceil(last if last < math.inf else first + UNBOUNDED_SEARCH) + 1)
            best = max(frames, key=lambda at: sum(sign * track.at(at) for sign, track in signed), default=first)
            self.memo["widest", low, high] = best if signed else None
        return self.memo["widest", low, high]


def _flip_between(track: Track, before: float, after: float) -> float:
    state = track.at(after)
    for _ in range(BISECTIONS):
        middle = (before + after) / 2
        before, after = (before, middle) if track.at(middle) == state else (middle, after)
    return after

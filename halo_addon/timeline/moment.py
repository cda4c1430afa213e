"""Everything that a kernel may know about one instant."""

import math
from bisect import bisect_right
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..core.effect import Effect, Values
from ..effects import features
from .history import STEPS, History, Track
from .path import recalled
from .world import World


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
    loop: float = 0.0  # seconds after which it repeats, or 0
    remembers_from: float = -math.inf  # flips before this frame are forgotten
    eye: tuple[tuple[float, ...], ...] | None = (
        None  # the camera's matrix in the object's space, for effects that face it
    )
    down: tuple[float, ...] | None = None  # toward the world's ground in the object's space, for effects that ask
    air: Hashable = None  # for a firework: where it stands, and the bursts that light its smoke
    world: World = World()
    placed: tuple[tuple[float, ...], ...] | None = None  # the object's matrix as it stands, for effects that ask

    @classmethod
    def of(cls, effect: Effect, values: Values, frame: float, fps: float, history: History) -> "Moment":
        loop = values.loop if effect.can(features.LOOP) else 0.0
        return cls(values, frame, getattr(values, effect.cue), fps, history, loop)

    @property
    def seconds(self) -> float:
        return (self.frame - self.start) / self.fps

    def at(self, frame: float) -> "Moment":
        """Another instant of the same shot."""
        values = self.values  # kept where nothing differs, as kernels know their inputs by identity
        for name, track in self.history.tracks.items():
            if (then := track.at(frame)) != getattr(values, name):
                values = values._replace(**{name: then})
        return Moment(values, frame, *self[2:-1], self.placed if self.world.path is None else None)

    @property
    def matrix(self) -> Array:
        """From the object's space to the world's."""
        if self.placed:
            return np.array(self.placed)
        return self.world.path.at(self.frame) if self.world.path else np.eye(4)

    def stamp(self, names: tuple[str, ...]) -> Hashable:
        """It stays the same from frame to frame, until the past of one of these settings may have changed."""
        return _unkeyed(names, tuple(self.history.tracks))(self.values), self.history, self.start, self.fps

    def setting(self, name: str, frames: Array) -> Array | float:
        """Its value at each of some frames, or one value if it has no keys."""
        if name not in self.history.tracks:
            return getattr(self.values, name)
        return self.sampled(self.history.tracks[name], frames)

    def sampled(self, track: Track, frames: Array) -> Array:
        """Many frames are read from a few on a fixed grid. In a loop, what came before the start is the lap's end."""
        frames = recalled(frames, self.start, self.loop * self.fps) if self.loop else frames
        steps = np.unique(np.floor(frames * STEPS))
        grid = np.union1d(steps, steps + 1) / STEPS
        return np.interp(frames, grid, [track.at(frame) for frame in grid.tolist()])

    def total(self, *rates: str) -> float:
        """The product of some settings, integrated over the seconds since the start."""
        return self.integral(*rates)(self.frame)

    def _split(self, rates: tuple[str, ...]) -> tuple[float, tuple[str, ...]]:
        scale, animated = 1 / self.fps, ()
        for name in rates:
            if name in self.history.tracks:
                animated += (name,)
            else:
                scale *= getattr(self.values, name)
        return scale, animated

    def integral(self, *rates: str) -> Callable[[float], float]:
        """`total`, as a function of the frame."""
        (scale, animated), area, start = self._split(rates), self.history.area, self.start
        return lambda frame: scale * area(animated, start, frame)

    def legs(self, switch: str, rates_off: tuple[str, ...], rates_on: tuple[str, ...]) -> Callable[[float], Legs]:
        """As a function of the frame, which holds for as long as the values and the history do."""
        history, start, track = self.history, self.start, self.history.tracks.get(switch)
        if track is None:
            on = bool(getattr(self.values, switch))
            travel_to = self.integral(*(rates_on if on else rates_off))
            return lambda frame: Legs(on, (), 0, travel_to(frame))

        since = max(track.first, self.remembers_from)
        since = since if since > -math.inf else start
        first_on, rates = bool(track.at(since)), (self._split(rates_off), self._split(rates_on))
        finished = history.memo.setdefault(("legs", switch, since, start, rates), [])

        def travel(flips: list[float], leg: int, until: float) -> float:
            scale, animated = rates[first_on != bool(leg % 2)]
            return scale * history.area(animated, flips[leg - 1] if leg else start, until)

        def legs_at(frame: float) -> Legs:
            flips = history.flips(switch, since, frame)
            number = bisect_right(flips, frame)
            while len(finished) < number:
                finished.append(travel(flips, len(finished), flips[len(finished)]))
            return Legs(first_on, finished, number, travel(flips, number, frame))

        return legs_at


@lru_cache(64)
def _unkeyed(names: tuple[str, ...], keyed: tuple[str, ...]) -> Callable[[Values], Hashable]:
    return attrgetter(*(name for name in names if name not in keyed))

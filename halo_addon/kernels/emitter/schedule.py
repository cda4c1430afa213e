"""When each particle is born, and how many points it takes to hold those that are alive at once.

Particles are numbered in the order of their birth. Seconds are the effect's own, which run at its `speed`.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Array
from ...core.effect import Values
from ...effects.emitter import limit, longest_life
from ...timeline.moment import Moment
from ...timeline.tally import Tally

# A particle is born as the integrated rate passes its number plus this. It is an odd fraction, so that rounding never
# decides whether a burst of a round size has one particle more.
PHASE = 0.4817
# Frames for which a point stays dark before a birth and after a death, so that neither blur nor a bake sees it move.
DARK = 1.0
FIRST_SPAN = 1024  # frames that are planned for at first, where keys or drivers never end
LONGEST_TAIL = 5000  # frames after the last key in which the crowd may still grow
RATE_ERROR = 0.005  # by which a loop may change the rate, so that its points repeat too
PLANNED = ("rate", "speed", "life")


class Plan(NamedTuple):
    slots: int  # each holds one particle after another
    longest: float  # seconds for which a particle holds its slot
    per_lap: int = 0  # particles in a loop


class Schedule:
    def __init__(self, moment: Moment, plan: Plan) -> None:
        self.clock, self._count = Tally(moment, "speed"), Tally(moment, "speed", "rate")
        self._rate = None if "rate" in moment.history.tracks else moment.values.rate
        self._longest, self._has_always_run = plan.longest, bool(moment.values.prewarm or moment.loop)
        self.in_a_lap = self._count.at(moment.start + moment.loop * moment.fps)
        self._stretch = plan.per_lap / self.in_a_lap if plan.per_lap else 1.0  # a lap holds whole particles

    def present(self, frames: Any) -> tuple[Any, Any]:
        """For a frame or for each of several, the first particle that holds a slot, and the one after the last."""
        oldest, newest = self.clock.along(frames - DARK) - self._longest, self.clock.along(frames + DARK)
        return self._born_by(oldest), self._born_by(newest)

    def _born_by(self, seconds: Any) -> Any:
        seconds = seconds if self._has_always_run else np.maximum(seconds, 0)
        count = self._count.along(self.clock.frames_of(seconds)) if self._rate is None else self._rate * seconds
        return np.ceil(count * self._stretch - PHASE)

    def births(self, numbers: Array) -> tuple[Array, Array]:
        """The second and the frame of each."""
        counts = (numbers + PHASE) / self._stretch
        if self._rate is None:
            return self.clock.along(frames := self._count.frames_of(counts)), frames
        return (seconds := counts / self._rate), self.clock.frames_of(seconds)


def span(moment: Moment) -> tuple[int, int] | None:
    """The frames in which the keys can make a crowd, or None without keys. If they never end, it grows by doubling."""
    tracks = [track for name in PLANNED if (track := moment.history.tracks.get(name))]
    if not tracks:
        return None
    first, last = min(track.first for track in tracks), max(track.last for track in tracks)
    reach = FIRST_SPAN * 2 ** math.ceil(math.log2(max(abs(moment.frame - moment.start) / FIRST_SPAN, 1)))
    first = min(first, moment.start) if first > -math.inf else moment.start - reach
    last = max(last, moment.start + moment.loop * moment.fps) if last < math.inf else moment.start + reach
    return math.floor(first), math.ceil(last)


def plan(moment: Moment) -> Plan:
    """Raises if it comes to too many points."""
    values, keyed = moment.values, span(moment)
    frames = np.arange(keyed[0], keyed[1] + 1.0) if keyed else np.array([moment.start])
    # A slot also stays dark for a step of a trail, or the trail would join one particle to the next.
    longest = longest_life(values, float(np.max(moment.setting("life", frames))))
    longest += _trail_step(values) * float(np.max(moment.setting("speed", frames)))
    if keyed:
        pace = float(np.max(moment.setting("speed", frames[-1:])))
        tail = min(longest * moment.fps / pace, LONGEST_TAIL) if pace else 0
        frames = np.arange(keyed[0], keyed[1] + tail + 2)
    schedule = Schedule(moment._replace(frame=frames[-1]), Plan(0, longest))
    if keyed:
        first, after = schedule.present(frames)
        alive = float((after[1:] - first[:-1]).max())
    else:
        alive = values.rate * (longest + 2 * DARK * values.speed / moment.fps)
    limit(values, alive)
    if not schedule.in_a_lap:
        return Plan(math.ceil(alive) + 1, longest)
    per_lap = max(round(schedule.in_a_lap), 1)
    slots = math.ceil(alive * per_lap / schedule.in_a_lap * (1 + RATE_ERROR)) + 3
    limit(values, slots)
    for turns in range(per_lap // slots, 0, -1):
        if -per_lap % turns <= RATE_ERROR * per_lap:
            slots = math.ceil(per_lap / turns)
            return Plan(slots, longest, slots * turns)
    return Plan(math.ceil(slots / per_lap) * per_lap, longest, per_lap)


def _trail_step(values: Values) -> float:
    return values.trail_time / (values.trail_steps + 1) if values.trail_steps else 0.0

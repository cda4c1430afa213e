"""Seamless loops for any kernel, at its own pace.

A loop of length L is a chain of runs: the same effect, begun anew every L. Two runs are alive at any
time, and the picture passes from the older to the newer.
"""

import math
from collections.abc import Callable

import numpy as np

from ..timeline.moment import Moment
from .canvas import Canvas, Kernel

F32 = np.float32
COHORTS = 127  # a prime, so that cohorts do not line up with tiers
TURNS = (np.arange(COHORTS) + 0.5) / COHORTS  # when in the cycle each cohort changes runs
BLINK = 0.35  # seconds in which a particle shrinks away before it changes runs
DARK = 0.75  # frames for which it stays away on either side, so that motion blur never sees it move


def runs(moment: Moment) -> tuple[int, float, Moment, Moment]:
    """The number of the present cycle, the progress through it, and the older and newer run."""
    length = moment.loop * moment.fps
    cycle = math.floor((moment.frame - moment.start) / length)
    began = moment.start + cycle * length
    older, newer = (moment._replace(start=at, remembers_from=at - length) for at in (began, began + length))
    return cycle, (moment.frame - began) / length, older, newer


def cycles(moment: Moment, *rates: str, scale: float = 1.0) -> float:
    """The share of a cycle reached at some rate. In a loop the rate is rounded to whole cycles."""
    if not moment.loop:
        return scale * moment.total(*rates) % 1
    frames = moment.loop * moment.fps
    per_loop = scale * moment._replace(frame=moment.start + frames).total(*rates)
    whole = round(per_loop) or (per_loop > 0) - (per_loop < 0)
    return whole * (moment.frame - moment.start) / frames % 1


class Loop:
    """Each particle changes runs at a time of its own, while it is too small to see."""

    def __init__(self, build: Callable[[], Kernel]) -> None:
        # One kernel a run, so that each keeps what it has worked out.
        self._kernels = build(), build()
        self.count = self._kernels[0].count
        self._canvases = Canvas(self.count), Canvas(self.count)

    def draw_runs(self, moment: Moment) -> tuple[float, Canvas, Canvas]:
        cycle, progress, older, newer = runs(moment)
        for number, run in ((cycle, older), (cycle + 1, newer)):
            self._kernels[number % 2].draw(run, self._canvases[number % 2])
        return progress, self._canvases[cycle % 2], self._canvases[(cycle + 1) % 2]

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        progress, older, newer = self.draw_runs(moment)
        frames = moment.loop * moment.fps
        apart = np.abs((progress - TURNS + 0.5) % 1 - 0.5) * frames
        shown = np.clip((apart - min(DARK, frames / 8)) / min(BLINK * moment.fps, frames / 4), 0, 1)
        shown = (shown * shown * (3 - 2 * shown)).astype(F32)
        changed = int(np.searchsorted(TURNS, progress, "right"))
        # Seen as rows of one particle a cohort, those that have changed runs are the first columns.
        whole = self.count - self.count % COHORTS
        for rows, width in ((slice(0, whole), COHORTS), (slice(whole, None), self.count - whole)):
            for name in older.names() if width else ():
                shape = (-1, width, *canvas.shape(name)[1:])
                out = canvas[name][rows].reshape(shape)
                for run, columns in ((newer, slice(0, changed)), (older, slice(changed, None))):
                    out[:, columns] = run[name][rows].reshape(shape)[:, columns]
                if name == "radius":
                    out *= shown[:width]

"""Trails for any kernel: the same particles drawn again at earlier moments."""

from .canvas import Canvas, Kernel
from .moment import Moment

TAPER = 0.6  # size lost by the end of a trail


class Trails:
    def __init__(self, kernel: Kernel, steps: int) -> None:
        self._kernel, self._steps = kernel, steps
        self.count = kernel.count * (steps + 1)

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        each, frames = self._kernel.count, moment.values.trail_time * moment.fps
        for step in range(self._steps + 1):
            back, part = step / (self._steps + 1), canvas.part(step * each, (step + 1) * each)
            then = moment.at(moment.frame - back * frames) if step else moment
            self._kernel.draw(then._replace(taper=1 - TAPER * back), part)
            if part.stale("trail"):
                part["trail"][:] = back

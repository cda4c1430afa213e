"""Trails for any kernel: the same particles drawn again at earlier moments, ever smaller."""

import numpy as np

from ..arrays import Array, chunks
from ..effects.common import limit_points
from ..timeline.moment import Moment
from ..timeline.path import inverse
from .canvas import Canvas, Kernel
from .spaces import Transform

TAPER = 0.6  # size lost by the end of a trail
# How far the object has left each copy behind. A look that colours by place takes it off again.
LEFT = ("left_x", "left_y", "left_z")


class Trails:
    def __init__(self, kernel: Kernel, steps: int) -> None:
        self.kernel, self._steps = kernel, steps
        self.count = kernel.count * (steps + 1)
        limit_points(self.count, "The particles and their trails")

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        each, frames, path = self.kernel.count, moment.values.trail_time * moment.fps, moment.world.path
        to_object = inverse(moment.matrix) if path and path.moves and moment.values.stay_behind else None
        self.kernel.draw(moment, canvas.part(0, each))
        for step in range(1, self._steps + 1):
            back, part = step / (self._steps + 1), canvas.part(step * each, (step + 1) * each)
            if part.switch("left behind", to_object is not None):
                for name in filter(canvas.has, LEFT):
                    part[name][:] = 0
            then, untapered = moment.at(moment.frame - back * frames), part.diverting("radius")
            if to_object is None:
                self.kernel.draw(then, untapered)
            else:
                self.kernel.draw(then, carried := untapered.diverting("position"))
                _leave(Transform(to_object @ then.matrix), carried["position"], part)
            if untapered.was_used:
                np.multiply(untapered["radius"], 1 - TAPER * back, out=part["radius"])
                untapered.was_used = False
            if part.stale("trail"):
                part["trail"][:] = back


def _leave(to_now: Transform, carried: Array, canvas: Canvas) -> None:
    for some in chunks(canvas.count):
        left = to_now(carried[some].T, canvas["position"][some].T)
        for name, here, there in zip(LEFT, left, carried[some].T, strict=True):
            np.subtract(here, there, out=canvas[name][some])

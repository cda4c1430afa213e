"""Puts models as they were at each moment that is drawn, so that trails and velocities have their motion."""

from collections.abc import Sequence

from ...shapes.shape import Shape
from ...timeline.moment import Moment
from ..canvas import Canvas, Kernel


class Posed:
    def __init__(self, kernel: Kernel, models: Sequence[Shape]) -> None:
        self.kernel, self.count, self._models = kernel, kernel.count, models

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        moving = [(model, model.pose, model.pose_at(moment)) for model in self._models if model.pose_at]
        for model, _, then in moving:
            model.move(then.T, model.growth)
        try:
            self.kernel.draw(moment, canvas)
        finally:
            for model, now, _ in moving:
                model.move(now.T, model.growth)

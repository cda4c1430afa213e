"""Motions that work on any kernel's particles, after it has placed them."""

from collections.abc import Callable, Sequence
from typing import Protocol

from ..arrays import Array, chunks
from ..timeline.moment import Moment
from .canvas import Canvas, Kernel

# Reads a chunk of positions, and writes the moved ones. Both may be the same array.
Step = Callable[[Array, Array], None]


class Motion(Protocol):
    def at(self, moment: Moment) -> Step | None:
        """None while it moves nothing."""
        ...


class Moved:
    def __init__(self, kernel: Kernel, motions: Sequence[Motion]) -> None:
        self.kernel, self.count, self._motions = kernel, kernel.count, motions

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        steps = [step for motion in self._motions if (step := motion.at(moment))]
        canvas.switch("moved", bool(steps))
        if not steps:
            self.kernel.draw(moment, canvas)
            return
        self.kernel.draw(moment, unmoved := canvas.diverting("position"))
        for part in chunks(self.count):
            before, after = unmoved["position"][part], canvas["position"][part]
            for step in steps:
                step(before, after)
                before = after

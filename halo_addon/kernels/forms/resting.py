"""Particles at rest on a shape, in its colours."""

from collections.abc import Callable, Hashable
from functools import cached_property

import numpy as np

from ...arrays import Array
from ...core.effect import Values
from ...shapes.chosen import Target
from ...shapes.shape import Shape
from ...timeline.moment import Moment
from ..canvas import Canvas
from .placing import F32, Placing, bounds, placing

LINE = 0.006  # the least width of a line, as a share of the shape's

Width = Callable[[Values], float]  # of the effect


class Resting:
    def __init__(
        self, values: Values, count: int, shape: Shape, target: Target | None, width: Width, order: Array | None = None
    ) -> None:
        """With an `order`, its particles stand in that of those they are matched with."""
        self.count, self.shape, self._target, self._width, self._seed = count, shape, target, width, values.seed
        self.part = shape.part_for((target or values).spread_on)
        spread = shape.spread(count, self.part, values.seed)
        self.spread = spread if order is None else spread.in_order(order)
        self.box = bounds(shape.rest)
        self._placed: tuple[Array, Array] | None = None  # a pose, and the particles on it

    def placing(self, moment: Moment) -> Placing:
        return placing(self.shape, self._target, moment, self._width(moment.values))

    def area(self, moment: Moment) -> float:
        """That the particles cover, as seen from one side."""
        placed = self.placing(moment)
        size = placed.size * self.shape.growth
        line = max(placed.thickness, LINE * self.box.width * size)
        return self.spread.area * size**2 + self.spread.length * size * line

    def travel(self, moment: Moment) -> float:
        """How far the particles have flowed along the shape's lines, in its own units."""
        return 0.0

    def on_pose(self, pose: Array, travel: float) -> Array:
        """As rows of x, y and z."""
        if self._placed is None or self._placed[0] is not pose:
            self._placed = pose, self.spread.place(pose)
        return self._placed[1]

    @cached_property
    def _scatter(self) -> Array:
        """Dense near the shape, with a haze further out."""
        random = np.random.default_rng([self._seed, 2])
        return random.standard_normal((3, self.count), F32) * (random.random(self.count, F32) ** 2 + F32(0.15)) / 2

    def match_inputs(self, moment: Moment) -> Hashable:
        """All that `to_match` depends on."""
        return self.placing(moment)._replace(size=1.0, thickness=0.0), self.travel(moment)

    def to_match(self, moment: Moment) -> Array:
        """Where the particles are, leaving out all that would change no pairing."""
        points = np.empty((self.count, 3), F32)
        rows = self.on_pose(self.shape.rest, self.travel(moment))
        self.placing(moment)._replace(size=1.0).apply(rows, np.zeros(3, F32), points)
        return points

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        placed, travel, shape = self.placing(moment), self.travel(moment), self.shape
        if canvas.stale("position", (placed, travel, shape.poses)):
            rows = self.on_pose(shape.pose, travel)
            if placed.thickness and placed.size:
                rows = rows + self._scatter * F32(placed.thickness / placed.size)
            pivot = bounds(shape.pose).middle if shape.is_model and placed.angle else np.zeros(3, F32)
            placed.apply(rows, pivot, canvas["position"])
        if canvas.stale("tint", has_colors := self.has_colors(moment)):
            canvas["tint"][:] = self.spread.color.T if has_colors and self.spread.color is not None else 0
            canvas["tinted"][:] = has_colors

    def has_colors(self, moment: Moment) -> bool:
        return self.spread.color is not None and moment.values.shape_colors

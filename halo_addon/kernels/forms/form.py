"""A form: particles on a shape, which can flow along its lines and write it on."""

import math

import numpy as np

from ...arrays import Array
from ...core.effect import Values
from ...shapes.chosen import Chosen, Target
from ...timeline.moment import Moment
from ..canvas import Canvas
from .placing import F32
from .resting import Resting

PEN, PEN_SIZE = 0.012, 2.2  # the share of the shape that glows behind the pen, and how much larger it is there
PACES = 0.5  # how much the particles' speeds along a line differ


class Form(Resting):
    def __init__(
        self, values: Values, share: float, source: Chosen, target: Target | None = None, order: Array | None = None
    ) -> None:
        shape = target.shape if target else source.own
        assert shape is not None
        super().__init__(values, math.ceil(values.count * share), shape, target, lambda values: 0.0, order)
        self._size, self._luck, pace = np.random.default_rng(values.seed).random((3, self.count), F32)
        self._pace = 1 + PACES * ((pace if order is None else pace[order]) - F32(0.5))
        self._flowed: tuple[float, Array, Array] | None = None

    def travel(self, moment: Moment) -> float:
        size = self.placing(moment).size
        return moment.total("speed", "flow") / size if self.spread.length and size else 0.0

    def _along(self, travel: float) -> tuple[Array, Array | F32]:
        """Each particle's place along the lines, and the share of its size that it keeps there."""
        if not travel:
            return self.spread.along, F32(1)
        if self._flowed is None or self._flowed[0] != travel:
            distance = self._pace.astype(float) * travel
            self._flowed = travel, *self.shape.strokes(self.part).flowed(self.spread.along, distance)
        return self._flowed[1:]

    def on_pose(self, pose: Array, travel: float) -> Array:
        if not travel:
            return super().on_pose(pose, travel)
        return self.shape.strokes(self.part).anchors(self._along(travel)[0]).place(pose)

    def _diameter(self, moment: Moment) -> float:
        """A fitted one covers the same share of any shape at any count, so the form is always as bright."""
        values = moment.values
        return values.particle_size or values.fill * math.sqrt(self.area(moment) / values.count)

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        super().draw(moment, canvas)
        values, travel, diameter = moment.values, self.travel(moment), self._diameter(moment)
        along, kept = self._along(travel)
        if canvas.stale("radius", (diameter, values.size_spread, values.write, values.erase, travel)):
            radius = (1 + F32(values.size_spread) * (2 * self._size - 1)) * (F32(diameter / 2) * kept)
            canvas["radius"][:] = radius * _written(along, values.write, values.erase)
        if canvas.stale("shade", (values.color_by, travel)):
            canvas["shade"][:] = self._shade(values.color_by, along, travel)
        if canvas.stale("random"):
            canvas["random"][:] = self._luck

    def _shade(self, color_by: str, along: Array, travel: float) -> Array:
        if color_by in ("ALONG", "RANDOM"):
            return along if color_by == "ALONG" else self._luck
        middle, half = self.box
        rows = self.on_pose(self.shape.rest, travel) - middle[:, None]
        if color_by == "RADIUS":
            return np.linalg.norm(rows, axis=0) / F32(self.box.width / 2)
        up = 1 if self.shape.is_flat else 2
        return rows[up] / max(2 * half[up], F32(1e-9)) + F32(0.5)


def _written(along: Array, write: float, erase: float) -> Array | F32:
    """The share of its size that each particle has. The pen's glow runs off the end, so that 1 is the plain shape."""
    size: Array | F32 = F32(1)
    if write < 1:
        behind = (F32(write * (1 + PEN)) - along.astype(F32)) / F32(PEN)
        size = (behind > 0) * (1 + F32(PEN_SIZE) * np.clip(1 - behind, 0, 1) ** 2)
    if erase:
        size = size * np.clip((along.astype(F32) - F32(erase * (1 + 4 * PEN))) / F32(4 * PEN) + 1, 0, 1)
    return size

"""Draws a swarm with as few points as are ever alive at once.

Particles take turns in the points, in the order of their births. Each has its point from a little before its
birth until a little after its death, so that motion blur and bakes never see a point jump while it shows.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ..canvas import Canvas
from .swarm import F32, STEPS, Swarm

MARGIN = 0.11  # seconds
SAMPLES = 200  # particles that stand for all, in the light that they cast


class Axes(NamedTuple):
    """What turns the five numbers of a place into the object's three."""

    scale: float
    down: tuple[float, ...]
    wind: tuple[float, ...]

    def matrix(self) -> Array:
        return (np.column_stack([np.eye(3), self.down, self.wind]) * self.scale).astype(F32)


class Bank:
    def __init__(self, swarm: Swarm) -> None:
        self.swarm = swarm = swarm[np.argsort(swarm.born, kind="stable")]
        self._over = np.maximum.accumulate(swarm.born + swarm.life) + F32(MARGIN)  # when each can give way
        self.span = float(swarm.born[0]) - MARGIN, float(self._over[-1])
        self.count = int((np.arange(1, len(swarm) + 1) - np.searchsorted(self._over, swarm.born - MARGIN)).max())
        self._pace, self._first_step = (STEPS - 1) / swarm.life, swarm.row * STEPS
        self._axes: Axes | None = None

    def _first(self, seconds: float) -> int:
        return min(int(np.searchsorted(self._over, F32(seconds))), len(self.swarm) - self.count)

    def _at(self, seconds: float, axes: Axes, chosen: slice) -> tuple[Array, Array, Array]:
        """The particles' places in three rows, their ages in steps, and their entries in the burn."""
        swarm = self.swarm
        if axes != self._axes:
            matrix, terminal = axes.matrix(), swarm.terminal()
            flight = swarm.place, (terminal - swarm.velocity) / F32(swarm.drag), terminal
            self._axes, self._flight = axes, [np.einsum("ij,jp->ip", matrix, each) for each in flight]
        start, slowing, terminal = (each[:, chosen] for each in self._flight)
        age = F32(seconds) - swarm.born[chosen]
        np.maximum(age, 0, out=age)
        steps = np.minimum(np.ceil(age * self._pace[chosen]), STEPS - 1)
        np.minimum(age, swarm.life[chosen] + F32(MARGIN), out=age)
        place = terminal * age
        place += start
        age *= F32(-swarm.drag)
        place += slowing * (np.exp(age, out=age) - 1)
        return place, steps, steps.astype(np.int32) + self._first_step[chosen]

    def draw(
        self, seconds: float, axes: Axes, brightness: float, covers: bool, is_painted: bool, canvas: Canvas
    ) -> None:
        swarm, burn, first = self.swarm, self.swarm.burn, self._first(seconds)
        colors = burn.paint if covers else burn.light
        turn = first % self.count  # the point of the first particle
        for start, points in ((first, slice(turn, self.count)), (first + self.count - turn, slice(0, turn))):
            if points.start == points.stop:
                continue
            chosen = slice(start, start + points.stop - points.start)
            place, steps, entries = self._at(seconds, axes, chosen)
            position = canvas["position"][points]
            position[:, 0], position[:, 1], position[:, 2] = place
            colors.own.take(entries, axis=0, mode="clip", out=canvas["tint"][points])
            np.multiply(burn.strength.take(entries), swarm.glow[chosen] * F32(brightness), canvas["strength"][points])
            np.multiply(burn.size.take(entries), swarm.size[chosen] * F32(axes.scale / 2), canvas["radius"][points])
            if is_painted:
                canvas["painted"][points] = colors.painted.take(entries)
                canvas["shade"][points] = swarm.shade[chosen] + steps * F32(swarm.shading / STEPS)

    def sample(self, seconds: float, axes: Axes, gradient: Array) -> tuple[Array, Array, Array]:
        """A few particles that give the light of all: their places, their own light and the gradient's."""
        swarm, burn, first, stride = self.swarm, self.swarm.burn, self._first(seconds), self.count // SAMPLES | 1
        chosen = slice(first + -first % stride, first + self.count, stride)
        place, steps, entries = self._at(seconds, axes, chosen)
        shade = (swarm.shade[chosen] + steps * (swarm.shading / STEPS)).clip(0, 1)
        painted = gradient[:, (shade * (gradient.shape[1] - 1)).astype(int)] * burn.light.painted[entries]
        radius = burn.size[entries] * swarm.size[chosen] * (axes.scale / 2)
        amount = burn.steady[entries] * swarm.glow[chosen] * radius**2 * stride
        return place, burn.light.own[entries].T * amount, painted * amount

"""Sends any kernel's particles off on the wind, behind a moving front."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ...arrays import Array, chunks
from ...timeline.moment import Moment
from ..canvas import Canvas, Kernel
from . import front
from .placing import F32, Box

_OPERATIONS = {"SINE": np.sin, "SQRT": np.sqrt, "ABSOLUTE": np.abs, "MAXIMUM": np.maximum, "MINIMUM": np.minimum}
CURL, SCATTER = 0.2, 0.1  # how far the wind's curls and a particle's own luck take it, in widths, at a swirl of 1
MOTES = 7  # how much a rare particle swells in flight, so that dust has a few bright specks
APPEAR = 40  # how quickly a particle that leaves a solid object grows, beside its whole flight


def _math(operation: str, *operands: Any) -> Any:
    found = _OPERATIONS[operation](*operands)
    return found if isinstance(found, np.ndarray) else float(found)  # numpy's own scalars would widen the arrays


class Dissolving:
    def __init__(
        self, kernel: Kernel, box: Callable[[Moment], Box], is_solid: Callable[[Moment], bool] | None, seed: int
    ) -> None:
        """With `is_solid`, it is a form: it gets the attribute `gone`, and hides what an object still stands for."""
        self.kernel, self.count, self._box, self._is_solid, self._seed = kernel, kernel.count, box, is_solid, seed

    @cached_property
    def _luck(self) -> tuple[Array, ...]:
        """For each particle: its place in the front, its pace, how soon it dies, how much it swells, and its own way."""
        random = np.random.default_rng([self._seed, 5])
        front, pace, life, size = random.random((4, self.count), F32)
        stray = random.standard_normal((3, self.count), F32) * (pace**2 + F32(0.15))
        haste = 1 / (F32(0.35) + life * F32(0.65))
        return front, F32(0.45) + pace**2 * F32(1.5), haste, size**40 * F32(MOTES), stray

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        values, is_solid = moment.values, bool(self._is_solid and self._is_solid(moment))
        canvas.switch("dissolving", is_on := bool(values.dissolve) or is_solid)
        if not is_on:
            self.kernel.draw(moment, canvas)
            if self._is_solid and canvas.stale("gone"):
                canvas["gone"][:] = 0
            return
        placed = canvas.diverting("position")
        placed.was_used = False
        self.kernel.draw(moment, whole := placed.diverting("radius"))
        box = self._box(moment)
        middle, half = box.middle.tolist(), box.half.tolist()
        fronts = values.dissolve_front, values.dissolve_direction, values.dissolve_point, values.dissolve_roughness
        is_reordered = canvas.stale("order", (fronts, middle, half)) or placed.was_used
        rest, sizes, order = whole["position"], whole["radius"], canvas.diverting("order")["order"]
        position, radius = canvas["position"], canvas["radius"]
        for part in chunks(self.count):
            luck, pace, haste, swell, stray = (each[..., part] for each in self._luck)
            if is_reordered:
                order[part] = front.order(_math, values, rest[part].T.copy(), middle, half, luck)
            gone = np.subtract(F32(front.reached(values)), order[part])
            gone *= F32(1 / values.dissolve_flight)
            np.clip(gone, F32(0), F32(1), out=gone)
            if gone.any():
                _blow(rest[part], gone, pace, stray, box, moment, position[part])
            else:
                position[part] = rest[part]
            age = np.minimum(gone * haste, F32(1))
            np.multiply(sizes[part], (1 - age * age) * (1 + age * swell), out=radius[part])
            if is_solid:
                radius[part] *= np.minimum(gone * F32(APPEAR), F32(1))
            if self._is_solid:
                canvas["gone"][part] = age


def _blow(rest: Array, gone: Array, pace: Array, stray: Array, box: Box, moment: Moment, out: Array) -> None:
    """The particles pick up speed, through sine waves that are each bent by the one before."""
    values, width = moment.values, box.width
    way = gone * F32(0.65 * width)
    way += F32(0.35 * width)
    way *= gone
    blown, curl = way * pace, way * F32(values.dissolve_swirl * CURL)
    x, y, z = rows = [
        rest[:, axis] + blown * F32(wind) if wind else rest[:, axis].copy()
        for axis, wind in enumerate(values.dissolve_wind)
    ]
    if values.dissolve_swirl:
        per_width = F32(13 / width)
        first = np.sin((x + y * F32(0.7) - z - F32(box.middle @ (1, 0.7, -1))) * per_width * F32(0.7) + gone * F32(4))
        second = np.sin((y + z - F32(box.middle @ (0, 1, 1))) * per_width * F32(1.3) + first * F32(1.6))
        third = np.sin((x - F32(box.middle[0])) * per_width + second * F32(1.3))
        for row, wave, own in zip(rows, (second, first, third), stray, strict=True):
            wave += own * F32(SCATTER / CURL)
            wave *= curl
            row += wave
    for axis, row in enumerate(rows):
        out[:, axis] = row

"""Sends any kernel's particles off on the wind, behind a moving front."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Array, chunks
from ...timeline.moment import Moment
from ..canvas import Canvas, Kernel
from . import front
from .placing import F32, Box

_OPERATIONS = {"SINE": np.sin, "SQRT": np.sqrt, "ABSOLUTE": np.abs, "MAXIMUM": np.maximum, "MINIMUM": np.minimum}
CURL = 0.2  # how far the wind's curls take a particle, in widths, at a swirl of 1
SCATTER = 0.5  # how far its own luck does, beside that
HASTE = 0.65  # the share of its way that it owes to picking up speed
# The curls are sine waves: their radians for each width along X, Y and Z, and how much the one before bends each.
WAVES = (((9.1, 6.4, -9.1), 4.0), ((0.0, 16.9, 16.9), 1.6), ((13.0, 0.0, 0.0), 1.3))
MOTES = 7  # how much a rare particle swells in flight, so that dust has a few bright specks
APPEAR = 40  # how quickly a particle that leaves a solid object grows, beside its whole flight


def on_arrays(operation: str, *operands: Any) -> Any:
    found = _OPERATIONS[operation](*operands)
    return found if isinstance(found, np.ndarray) else float(found)  # numpy's own scalars would widen the arrays


class Luck(NamedTuple):
    """Of each particle."""

    front: Array  # its place within the front
    pace: Array
    haste: Array  # to die
    swell: Array
    stray: Array  # its own way, as rows of x, y and z


def luck(count: int, seed: int) -> Luck:
    random = np.random.default_rng([seed, 5])
    place, pace, life, size = random.random((4, count), F32)
    stray = random.standard_normal((3, count), F32) * (pace**2 + F32(0.15)) * F32(SCATTER)
    return Luck(place, F32(0.45) + pace**2 * F32(1.5), 1 / (F32(0.35) + life * F32(0.65)), size**40 * F32(MOTES), stray)


class Dissolving:
    def __init__(
        self, kernel: Kernel, box: Callable[[Moment], Box], is_solid: Callable[[Moment], bool] | None, seed: int
    ) -> None:
        """With `is_solid`, it is a form: it gets the attribute `gone`, and hides what an object still stands for."""
        self.kernel, self.count, self._box, self._is_solid, self._seed = kernel, kernel.count, box, is_solid, seed

    @cached_property
    def _luck(self) -> Luck:
        return luck(self.count, self._seed)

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
            place, pace, haste, swell, stray = (each[..., part] for each in self._luck)
            if is_reordered:
                order[part] = front.order(on_arrays, values, list(rest[part].T.copy()), middle, half, place)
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
    values, width = moment.values, box.width
    way = gone * F32(HASTE * width)
    way += F32((1 - HASTE) * width)
    way *= gone
    rows, blown, work = rest.T.copy(), way * pace, np.empty_like(way)
    for row, wind in zip(rows, values.dissolve_wind, strict=True):
        if wind:
            row += np.multiply(blown, F32(wind), out=work)
    if not values.dissolve_swirl:
        out[:] = rows.T
        return
    waves = [gone]
    for direction, bend in WAVES:
        angle = waves[-1] * F32(bend)
        for row, share in zip(rows, direction, strict=True):
            if share:
                angle += np.multiply(row, F32(share / width), out=work)
        if shift := float(box.middle @ direction) / width:
            angle -= F32(shift)
        waves.append(np.sin(angle, out=angle))
    way *= F32(values.dissolve_swirl * CURL)
    for axis, wave in enumerate((waves[2], waves[1], waves[3])):
        wave += stray[axis]
        wave *= way
        np.add(rows[axis], wave, out=out[:, axis])

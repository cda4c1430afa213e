"""The emitter's kernel. Its points are a ring of slots, in which each new particle takes the place of a dead one.

What is fixed at a birth is kept while the particle lives, so a frame that follows another works out only the
newborn. Any frame can work out all of them afresh, with the same result.
"""

import math
from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...arrays import CHUNK, Array, buffers
from ...core.effect import Values
from ...effects.emitter import AT_BIRTH
from ...shapes.shape import Shape
from ...timeline.history import History
from ...timeline.moment import Moment
from ...timeline.path import Path, inverse, scale_of
from ...timeline.poses import Poses
from ..canvas import Canvas, Kernel
from ..spaces import Transform
from .births import Births, luck
from .flight import Particles
from .outlet import Outlet
from .schedule import Plan, plan

F32 = np.float32


class Supply(NamedTuple):
    """The source of a stream."""

    plan: Plan
    shape: Shape | None = None  # None is a point
    past: Poses | None = None  # of a model


class Stream:
    def __init__(self, values: Values, share: float = 1.0, source: Supply | None = None) -> None:
        self._supply = source or Supply(plan(Moment(values, 0, 0, 24, History({}), values.loop)))
        # The viewport's sample takes every so many particles, and counts only those.
        self._share, self._each, slots = share, values.sparks + 1, self._supply.plan.slots
        self._slots = slots if share == 1 else math.ceil(slots * share) + 1
        self.count = self._slots * self._each
        self.flown = np.zeros(self.count, F32)  # each point's seconds since its birth, kept only for fields
        self._since, self._zeros = buffers(2, CHUNK)
        self._zeros[:] = 0  # numpy's limits are several times as fast with an array as with a number
        self._outlet = Outlet(values, self._supply.shape, self._supply.past) if self._supply.shape else None
        self._inputs: Hashable = None

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        values, path = moment.values, moment.world.path
        path = path if path and values.stay_behind else Path.still(moment.matrix)
        inputs = moment.stamp(AT_BIRTH), path if path.moves else path.stamp, self._outlet and self._outlet.shape.poses
        if inputs != self._inputs:
            self._births, self._inputs = Births(moment, path, self._supply.plan, self._outlet), inputs
            self._held, self._kept, self._shared = range(0), {}, {}
        schedule, flight = self._births.schedule, self._births.flight
        first, after = (math.ceil(each * self._share) for each in schedule.present(moment.frame))
        present = range(max(first, after - self._slots), after)
        flight.prepare(moment.frame)
        self._hold(present)

        to_object, scale = _space(moment.matrix.tobytes(), self._births.anchor.tobytes())
        seconds, radius = schedule.clock.at(moment.frame), values.particle_size / 2 / scale
        position, radii, ages = canvas["position"], canvas["radius"], canvas["age"]
        for _, part in self._pieces(present, CHUNK):
            particles: Particles = {name: array[..., part] for name, array in self._kept.items()} | self._shared
            age = since = np.subtract(seconds, particles["born"], out=self._since[: part.stop - part.start])
            # Ages need clamping only if some are unborn or dead. Without sparks, the first is the oldest.
            if values.sparks or since[-1] < 0 or since[0] > particles["life"].min():
                age = np.maximum(since, self._zeros[: len(since)])
                np.minimum(age, self._zeros[: len(since)] + particles["life"], out=age)
            to_object(flight.at(particles, age, seconds), position[part].T)
            size = _size(values, np.divide(age, particles["life"], out=ages[part]), radius)
            np.multiply(size if age is since else size * (age == since), particles["size"], out=radii[part])
            if "tint" in particles:
                canvas["tint"][part] = particles["tint"].T
            if moment.world.fields:
                np.add(age, particles["head_start"], out=self.flown[part])
        for _, part in self._pieces(range(after, present.start + self._slots), self.count):
            position[part] = radii[part] = ages[part] = self.flown[part] = 0
            if self._is_tinted(values):
                canvas["tint"][part] = 0
        if self._outlet and canvas.stale("tinted", is_tinted := self._is_tinted(values)):
            canvas["tinted"][:] = is_tinted
            if not is_tinted:
                canvas["tint"][:] = 0
        if canvas.stale("random"):  # a slot's, so that it need not be written on every frame
            period = self._each * self._supply.plan.per_lap or self.count
            canvas["random"][:] = luck(np.arange(self.count) % period, values.seed, 1)[0]

    def _is_tinted(self, values: Values) -> bool:
        return bool(self._outlet and self._outlet.has_colors and values.shape_colors)

    def _hold(self, wanted: range) -> None:
        """Have these particles in their slots. What all particles have in common is kept once."""
        held, self._held = self._held, range(0)  # should a path fail on the way
        first, after = wanted.start, wanted.stop
        for missing in (range(first, min(after, held.start)), range(max(first, held.stop), after)):
            for some, part in self._pieces(missing, CHUNK):
                # Ask for at least two, so that an array of length 1 always means a value that all share.
                numbers = np.minimum(np.arange(some.start, max(some.stop, some.start + 2)), some.stop - 1)
                numbers = numbers if self._share == 1 else np.floor(numbers / self._share).astype(np.int64)
                for name, array in self._births.of(numbers).items():
                    if array.shape[-1] == 1:
                        self._shared[name] = array
                        continue
                    if name not in self._kept:
                        self._kept[name] = np.empty((*array.shape[:-1], self.count), array.dtype)
                    self._kept[name][..., part] = array[..., : part.stop - part.start]
        self._held = wanted

    def _pieces(self, particles: range, most_points: int) -> Iterator[tuple[range, slice]]:
        """Runs of particles whose slots lie side by side, and their points."""
        start = particles.start
        while start < particles.stop:
            slot = start % self._slots
            length = min(particles.stop - start, self._slots - slot, most_points // self._each)
            yield range(start, start + length), slice(slot * self._each, (slot + length) * self._each)
            start += length


def looped(build: Callable[[], Kernel]) -> Kernel:
    """A stream has no seam to hide: each lap is born as the one before."""
    return build()


@lru_cache(16)
def _space(to_world: bytes, anchor: bytes) -> tuple[Transform, float]:
    """From around the anchor to the object's space, and the object's scale."""
    matrix = np.frombuffer(to_world).reshape(4, 4).copy()
    matrix[:3, 3] -= np.frombuffer(anchor)
    return Transform(inverse(matrix)), max(float(scale_of(matrix)), 1e-9)


def _size(values: Values, age: Array, radius: float) -> Array:
    """At a share of its life."""
    size = age * F32((values.end_size - 1) * radius)
    size += F32(radius)
    if values.grow:
        size *= np.sqrt(np.minimum(age * F32(1 / max(values.grow, 1e-6)), 1))
    return size

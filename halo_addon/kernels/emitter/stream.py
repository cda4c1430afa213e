"""The emitter's kernel. Its points are a ring of slots, in which each new particle takes the place of a dead one.

What is fixed at a birth is kept while the particle lives, so a frame that follows another works out only the
newborn. Any frame can work out all of them afresh, with the same result.
"""

import math
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

import numpy as np

from ...arrays import CHUNK, Array
from ...core.effect import Values
from ...effects.emitter import AT_BIRTH
from ...timeline.history import History
from ...timeline.moment import Moment
from ...timeline.path import Path, inverse, scale_of
from ..canvas import Canvas, Kernel
from ..spaces import transform
from .births import Births
from .flight import Flight, Particles
from .schedule import Plan, Schedule, plan

F32 = np.float32
PIECE = CHUNK // 2  # points flown at a time; they have more arrays than a halo's


class Supply(NamedTuple):
    """The source of a stream."""

    plan: Plan


class Stream:
    def __init__(self, values: Values, share: float = 1.0, source: Supply | None = None) -> None:
        self._plan = source.plan if source else plan(Moment(values, 0, 0, 24, History({}), values.loop))
        # The viewport's sample takes every so many particles, and counts only those.
        self._share, self._each = share, values.sparks + 1
        self._slots = self._plan.slots if share == 1 else math.ceil(self._plan.slots * share) + 1
        self.count = self._slots * self._each
        self.flown = np.zeros(self.count, F32)  # seconds, while there are fields
        self._kept: Particles = {}
        self._held, self._inputs = range(0), None

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        to_world, schedule = moment.matrix, Schedule(moment, self._plan)
        path = (moment.values.stay_behind and moment.world.path) or Path.still(to_world)
        anchor = path.at(moment.start)[:3, 3]
        flight = Flight(moment, schedule.clock, anchor, self._plan.longest)
        first, after = (math.ceil(each[0] * self._share) for each in schedule.present(np.array([moment.frame], float)))
        present = range(max(first, after - self._slots), after)
        self._hold(present, Births(moment, schedule, flight, path, anchor, self._plan.per_lap), _inputs(moment, path))

        to_world[:3, 3] -= anchor
        to_object, seconds = inverse(to_world), schedule.clock.at(moment.frame)
        radius = moment.values.particle_size / 2 / max(float(scale_of(to_world)), 1e-9)
        for _, part in self._pieces(present, PIECE):
            particles = {name: array[..., part] for name, array in self._kept.items()}
            since = np.subtract(seconds, particles["born"], out=np.empty(part.stop - part.start, F32))
            age = np.minimum(np.maximum(since, F32(0)), particles["life"])
            transform(to_object, flight.at(particles, age, seconds), canvas["position"][part].T)
            size = _size(moment.values, np.divide(age, particles["life"], out=canvas["age"][part]), radius)
            size *= particles["size"]
            np.multiply(size, age == since, out=canvas["radius"][part])
            canvas["random"][part] = particles["random"]
            if moment.world.fields:
                np.add(age, particles["head_start"], out=self.flown[part])
        for _, part in self._pieces(range(after, present.start + self._slots), self.count):
            for array in (*(canvas[name] for name in ("position", "radius", "age", "random")), self.flown):
                array[part] = 0

    def _hold(self, wanted: range, births: Births, inputs: Hashable) -> None:
        """Have these particles in their slots."""
        held = self._held if inputs == self._inputs else range(0)
        self._held = range(0)  # should a path fail on the way
        first, after = wanted.start, wanted.stop
        for missing in (range(first, min(after, held.start)), range(max(first, held.stop), after)):
            for some, part in self._pieces(missing, PIECE):
                numbers = np.arange(some.start, some.stop)
                for name, array in births.of(numbers if self._share == 1 else self._sampled(numbers)).items():
                    if name not in self._kept:
                        self._kept[name] = np.empty((*array.shape[:-1], self.count), array.dtype)
                    self._kept[name][..., part] = array
        self._held, self._inputs = wanted, inputs

    def _sampled(self, numbers: Array) -> Array:
        return np.floor(numbers / self._share).astype(np.int64)

    def _pieces(self, particles: range, most_points: int) -> Iterator[tuple[range, slice]]:
        """Runs of particles whose slots lie side by side, and their points."""
        start = particles.start
        while start < particles.stop:
            slot = start % self._slots
            length = min(particles.stop - start, self._slots - slot, max(most_points // self._each, 1))
            yield range(start, start + length), slice(slot * self._each, (slot + length) * self._each)
            start += length


def looped(build: Callable[[], Kernel]) -> Kernel:
    """A stream has no seam to hide: each lap is born as the one before."""
    return build()


def _inputs(moment: Moment, path: Path) -> Hashable:
    """All that births depend on. The history stands for the settings that have keys."""
    values, tracks = moment.values, moment.history.tracks
    steady = [getattr(values, name) for name in AT_BIRTH if name not in tracks]
    return *steady, moment.history, moment.start, moment.fps, path if path.moves else path.stamp


def _size(values: Values, age: Array, radius: float) -> Array:
    """At a share of its life."""
    size = age * F32((values.end_size - 1) * radius)
    size += F32(radius)
    if values.grow:
        size *= np.sqrt(np.minimum(age * F32(1 / max(values.grow, 1e-6)), 1))
    return size

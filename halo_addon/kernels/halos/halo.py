"""What the halos share: their random numbers, following hover, their sizes and their heights.

A halo's own rules move the radius. They run on the ring at its widest, and keyed radii stretch the
result, so that resizing a ring never shuffles its particles.
"""

import math
from collections.abc import Callable
from operator import attrgetter

import numpy as np

from ...arrays import CHUNK, Array, buffers, chunks, even_sample
from ...core.effect import Values
from ...timeline.moment import Legs, Moment
from ..canvas import Canvas
from .checkpoints import Checkpoints

F32 = np.float32
TINY = 1e-6

# Gives the radii of a slice of the state. It may use and return the scratch array that it is handed.
Radii = Callable[[slice, Array], Array]
# Writes x + iy for a slice of the particles.
Place = Callable[[slice, Array], object]


def humped(uniform: Callable[[], Array]) -> Array:
    """Random numbers from 0 to 1 that crowd toward the middle: each lies between a low and a high random limit."""
    low, high = uniform() / 2, 0.5 + uniform() / 2
    return low + (high - low) * uniform()


class Halo:
    rest_rate: str  # the setting that moves the radius when the pointer is away
    rules: tuple[str, ...]  # the other settings that `fit` reads

    def __init__(self, values: Values, share: float = 1.0, source: object = None) -> None:
        self.random = np.random.default_rng(values.seed)
        # Random numbers are drawn for all the particles, so that the viewport's sample is a true part of them.
        self.total, self.kept = values.count, even_sample(values.count, share)
        # Particles whose numbers differ by a multiple of `groups` have the same tier and direction.
        self.groups = math.lcm(values.tiers, 2)
        group = np.arange(self.groups)
        self.group_tier = 1 + values.tier_step * (group % values.tiers)
        signs = {"BOTH": 1 - 2 * (group % 2), "ANTICLOCKWISE": 1, "CLOCKWISE": -1}
        self.group_turn = self.group_tier * signs[values.direction]
        self.index = self.order(values)[self.kept]  # each stored particle's number
        self.count = len(self.index)
        self.parts = list(chunks(self.count))

        self._height = self.uniform()
        self._height -= self.uniform()
        self._size = self.uniform()
        self._size *= 2
        self._size -= 1
        self._luck = self.uniform()
        self._buffers, self._scratch = buffers(3, CHUNK), {}
        (self._complex,) = buffers(1, CHUNK, np.complex64)
        self._rules_of, self._fitted, self._followed = attrgetter(*self.rules), (), ()
        self.randomize_orbits()
        self.randomize()

    def uniform(self) -> Array:
        return self.random.random(self.total, F32)[self.kept]

    def scratch(self, part: slice) -> list[Array]:
        """Three spare arrays, as long as the slice."""
        length = part.stop - part.start
        if length not in self._scratch:
            self._scratch[length] = [buffer[:length] for buffer in self._buffers]
        return self._scratch[length]

    def turned(self, part: slice) -> Array:
        """A spare complex array, as long as the slice."""
        return self._complex[: part.stop - part.start]

    def head(self, place: Array, in_a_turn: float) -> None:
        """Set where on the ring each particle starts."""
        (self.heading,) = buffers(1, self.count, np.complex64)
        for part in chunks(self.count):
            angle = place[part].astype(F32) * F32(math.tau / in_a_turn)
            self.heading.real[part], self.heading.imag[part] = np.cos(angle), np.sin(angle)

    def order(self, values: Values) -> Array:
        """The particles' numbers, in the order in which they are stored."""
        raise NotImplementedError

    def randomize_orbits(self) -> None:
        raise NotImplementedError

    def randomize(self) -> None:
        """Draw the random numbers that this halo's radii need."""
        raise NotImplementedError

    def fit(self, values: Values, inner: float, width: float) -> None:
        """Work out whatever depends on the ring's size and on `rules`."""
        raise NotImplementedError

    def first_state(self, hovered: bool) -> Array:
        """The numbers from which the radii carry on. A hover at the start has always been on."""
        raise NotImplementedError

    def radii(self, state: Array, legs: Legs) -> Radii:
        raise NotImplementedError

    def orbit(self, moment: Moment, radii: Radii) -> Place:
        raise NotImplementedError

    def advance(self, state: Array, legs: Legs) -> Array:
        radii, after = self.radii(state, legs), np.empty_like(state)
        for part in chunks(len(state)):
            after[part] = radii(part, after[part])
        return after

    def _follow(self, moment: Moment) -> None:
        """Work out all that holds from frame to frame, until a setting changes."""
        widest, now = moment.history.widest("inner_radius", "outer_radius"), moment.values
        ring = now if widest is None else moment.at(widest).values
        fitted = (ring.inner_radius, ring.outer_radius, self._rules_of(now))
        inner, width = min(fitted[:2]), max(abs(ring.outer_radius - ring.inner_radius), TINY)
        if fitted != self._fitted:
            self.fit(now, inner, width)
            self._checkpoints, self._fitted = Checkpoints(self.first_state, self.advance), fitted
        self._legs = moment.legs("hover", ("speed", self.rest_rate), ("speed", "hover_speed"))
        self.degrees_turned = moment.integral("speed", "orbit_speed")
        scale = abs(now.outer_radius - now.inner_radius) / width
        shift = min(now.inner_radius, now.outer_radius) - inner * scale
        self._stretch = None if widest is None else (F32(scale), F32(shift))

    def _radii_now(self, moment: Moment) -> Radii:
        if (
            followed := (moment.values, moment.start, moment.fps, moment.history, moment.remembers_from)
        ) != self._followed:
            self._follow(moment)
            self._followed = followed
        legs = self._legs(moment.frame)
        radii = self.radii(self._checkpoints.state(legs), legs)
        if self._stretch is None:
            return radii
        scale, shift = self._stretch
        return lambda part, out: np.add(np.multiply(radii(part, out), scale, out=out), shift, out=out)

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        values = moment.values
        place = self.orbit(moment, self._radii_now(moment))
        positions = canvas["position"]
        plane = np.ndarray(self.count, np.complex64, positions, strides=(12,))  # x and y, as x + iy
        for part in self.parts:
            place(part, plane[part])
        if canvas.stale("height", values.thickness):
            np.multiply(self._height, values.thickness / 2, out=positions[:, 2])
        self._draw_sizes(moment, canvas)
        if canvas.stale("random"):
            canvas["random"][:] = self._luck

    def _draw_sizes(self, moment: Moment, canvas: Canvas) -> None:
        values, shown = moment.values, self.total
        if values.sweep_time and not moment.loop:
            shown = math.ceil(shown * min(max(moment.seconds / values.sweep_time, 0), 1))
        look, before = (values.particle_size, values.size_spread), canvas.mark("radius")
        if not canvas.stale("radius", (look, shown)):
            return
        radii = canvas["radius"]
        for part in self.between(before[1], shown) if before and before[0] == look else self.parts:
            radius = np.multiply(self._size[part], F32(look[0] * look[1] / 2), out=radii[part])
            radius += F32(look[0] / 2)
            if shown < self.total:
                radius *= self.index[part] < shown

    def between(self, one: int, other: int) -> list[slice]:
        """Slices that hold at least the particles numbered from one number to another."""
        return self.parts

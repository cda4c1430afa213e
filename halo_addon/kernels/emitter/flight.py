"""Where a particle is at any age: through the air, round the swirls, and along the floor."""

import math

import numpy as np

from ...arrays import Array
from ...timeline.moment import Moment
from ...timeline.tally import Tally
from .. import swirls
from .air import Air, coasted
from .schedule import DARK

F32 = np.float32
LOOKS, HALVINGS = 8, 8  # with which a landing is found
INSTANT = 0.005  # seconds either side, over which a velocity is measured
ON_THE_FLOOR = 1e-4

# All that is fixed at birth, by name, with the particles along the last dimension. A vector's rows are x, y and z.
# What they all have in common may be there only once.
Particles = dict[str, Array]


class Flight:
    """Places lie along the world's axes, and are measured from an anchor, which keeps the numbers small."""

    def __init__(self, moment: Moment, clock: Tally, anchor: Array, longest: float) -> None:
        self._moment, self._values, self._clock = moment, moment.values, clock
        self._longest, self._floor = longest, F32(self._values.floor_height - anchor[2])
        self._air = Air(moment, clock)
        self._curls = bool(self._values.curl) or "curl" in moment.history.tracks
        if self._curls:
            self._offsets, self._paces = swirls.offsets(self._values.seed), swirls.PACES * self._values.curl_rate
            if lap := clock.at(moment.start + moment.loop * moment.fps):
                self._paces = np.round(self._paces * lap) / lap

    def prepare(self, frame: float) -> None:
        """For the whole lives of the particles that are there at this frame."""
        self._air.cover(self._clock.at(frame - DARK) - self._longest, self._clock.at(frame + DARK) + self._longest)

    def at(self, particles: Particles, age: Array, seconds: Array | float) -> Array:
        """`seconds` is the time at which they have that age."""
        values = self._values
        airborne = np.minimum(age, particles["lands"]) if values.floor else age
        place = self._through_the_air(particles, airborne)
        if self._curls:
            self._curl(place, particles, airborne, particles["born"] + airborne if values.floor else seconds)
        if values.floor:
            since, impact = age - airborne, particles["impact"]
            place[:2] += impact[:2] * coasted(since, values.drag + values.friction)
            if values.bounce:
                place[2] += _hop(since, impact[2], particles["weight"], values.bounce)
        return place

    def velocity(self, particles: Particles, age: Array) -> Array:
        before, after = (self.at(particles, each, particles["born"] + each) for each in (age - INSTANT, age + INSTANT))
        return (after - before) / F32(2 * INSTANT)

    def _through_the_air(self, particles: Particles, age: Array) -> Array:
        coasting = coasted(age, self._values.drag)
        place = particles["velocity"] * coasting
        if particles["origin"].shape[1] > 1 or np.count_nonzero(particles["origin"]):
            place += particles["origin"]
        self._air.carry(place, particles["born"], age, coasting, particles["scale"])
        return place

    def _curl(self, place: Array, particles: Particles, age: Array, seconds: Array | float) -> None:
        turns = np.multiply.outer(self._paces, seconds).T + self._offsets / math.tau
        amount, level = particles["curl"] * age, place[2].copy()
        swirls.swirl(
            place, amount, particles["scale"] * F32(self._values.curl_size), (turns - np.floor(turns)).T * math.tau
        )
        if self._values.floor:  # near which the swirls flatten out
            place[2] = level + (place[2] - level) * np.minimum(np.abs(level - self._floor) / (2 * amount + 1e-12), 1)

    def land(self, particles: Particles, frames: Array) -> None:
        """Note when each first comes down on the floor, and how it leaves it."""
        if not self._values.floor:
            return

        def height(age: Array) -> Array:
            return self._through_the_air(particles, age)[2] - self._floor

        step = np.broadcast_to(particles["life"] / F32(LOOKS), len(frames))
        heights = np.array([height(step * F32(look)) for look in range(LOOKS + 1)])
        heights[0] += ON_THE_FLOOR * particles["scale"]
        crosses = (heights[:-1] >= 0) & (heights[1:] < 0)
        does, above = crosses.any(axis=0), step * crosses.argmax(axis=0).astype(F32)
        for _ in range(HALVINGS):
            step = step * F32(0.5)
            above += step * (height(above + step) >= 0)
        left = np.maximum(height(above), 0)
        age = above + step * np.minimum(left / np.maximum(left - height(above + step), F32(1e-12)), 1)
        before, after = (self._through_the_air(particles, age + lead) for lead in (-INSTANT, INSTANT))
        impact = (after - before) / F32(2 * INSTANT)
        impact[2] = np.abs(impact[2]) * F32(self._values.bounce)
        weight = np.maximum(self._moment.setting("gravity", frames) * particles["scale"], 1e-9).astype(F32)
        particles |= {"lands": np.where(does, age, F32(np.inf)), "impact": impact, "weight": weight}


def _hop(seconds: Array, speed: Array, gravity: Array, bounce: float) -> Array:
    """The height of ever shorter hops, whose times add up to a finite sum. They feel no drag."""
    in_all = speed * F32(2 / (1 - bounce)) / gravity + F32(1e-12)
    done = np.floor(np.log(np.maximum(1 - seconds / in_all, F32(1e-6))) / F32(math.log(bounce)))
    left = np.exp(done * F32(math.log(bounce)))
    since = seconds - in_all * (1 - left)
    return np.maximum(since * (speed * left - gravity * since * F32(0.5)), 0)

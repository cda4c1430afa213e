"""How each particle sets off. It depends on the particle's number, and on nothing that was worked out before."""

import math

import numpy as np

from ...arrays import Array
from ...timeline.moment import Moment
from ...timeline.path import Path, scale_of
from ..spaces import turned
from .flight import Flight, Particles
from .schedule import Schedule

F32, U64 = np.float32, np.uint64
CARRIED = 0.35  # share of its particle's velocity that a spark keeps
SHORTEST_SPARK = 0.4  # of `spark_life`


def luck(numbers: Array, seed: int, rows: int) -> Array:
    """Rows of random numbers from 0 to 1, for each of some whole numbers. The mixing is SplitMix64's."""
    words = math.ceil(rows / 4)
    streams = np.random.SeedSequence([seed, rows]).generate_state(words, U64)
    mixed = numbers.astype(np.int64).view(U64) * U64(0x9E3779B97F4A7C15) + streams[:, None]
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> U64(shift)
        mixed *= U64(factor)
    mixed ^= mixed >> U64(31)
    found = mixed.view(np.uint16).reshape(words, -1, 4).transpose(0, 2, 1).astype(F32, order="C")
    found += F32(0.5)
    found *= F32(2**-16)
    return found.reshape(4 * words, -1)[:rows]


def _directions(height: Array, turn: Array, cone: Array | float = 180.0) -> Array:
    """Spread evenly within some degrees of the Z axis."""
    drop = height * np.asarray(1 - np.cos(np.radians(cone)), F32)
    aside, angle = np.sqrt(drop * (2 - drop)), turn * F32(math.tau)
    return np.stack([aside * np.cos(angle), aside * np.sin(angle), 1 - drop])


def _varied(chance: Array, spread: Array | float) -> Array:
    return 1 + (2 * chance - 1) * np.asarray(spread, F32)


class Births:
    def __init__(
        self, moment: Moment, schedule: Schedule, flight: Flight, path: Path, anchor: Array, per_lap: int
    ) -> None:
        self._moment, self._schedule, self._flight, self._path = moment, schedule, flight, path
        self._anchor, self._per_lap = anchor.astype(F32)[:, None], per_lap

    def of(self, numbers: Array) -> Particles:
        """Each particle is followed by its sparks."""
        born, frames = self._schedule.births(numbers)
        numbers = numbers % self._per_lap if self._per_lap else numbers
        particles = self._launched(numbers, born, frames)
        if not (count := self._moment.values.sparks):
            return particles
        parents = {name: array.repeat(count, axis=-1) for name, array in particles.items()}
        sparks = self._shed(parents, (numbers[:, None] * count + np.arange(count)).ravel(), frames.repeat(count))
        return {
            name: np.concatenate([own[..., None], sparks[name].reshape(*own.shape, count)], axis=-1).reshape(
                *own.shape[:-1], -1
            )
            for name, own in particles.items()
        }

    def _setting(self, name: str, frames: Array) -> Array:
        return np.asarray(self._moment.setting(name, frames), F32)

    def _launched(self, numbers: Array, born: Array, frames: Array) -> Particles:
        values = self._moment.values
        height, turn, pace, span, size, random, *scatter = luck(numbers, values.seed, 9)
        matrices, change = self._path.along(frames)
        start = np.zeros((3, 1), F32)
        if (reach := self._setting("scatter", frames)).any():
            start = _directions(*scatter[:2]) * (np.cbrt(scatter[2]) * reach)
        heading = _directions(height, turn, self._setting("cone", frames))
        heading *= self._setting("velocity", frames) * _varied(pace, self._setting("velocity_spread", frames))
        velocity = turned(matrices, heading)
        if (inherit := self._setting("inherit", frames)).any():
            velocity += (turned(change, start) + change[:, 3]) * (inherit * F32(self._moment.fps))
        scale = np.broadcast_to(np.maximum(scale_of(matrices), F32(1e-9)), born.shape)
        life = self._setting("life", frames) * _varied(span, values.life_spread)
        particles = {
            "born": born,
            "origin": np.broadcast_to(turned(matrices, start) + (matrices[:, 3] - self._anchor), velocity.shape),
            "velocity": velocity,
            "life": life,
            "scale": scale,
            "size": scale * _varied(size, self._setting("size_spread", frames)),
            "curl": scale * self._setting("curl", frames) / life,  # in a second
            "random": random,
            "head_start": np.zeros_like(life),
        }
        self._flight.land(particles, frames)
        return particles

    def _shed(self, parents: Particles, numbers: Array, frames: Array) -> Particles:
        values = self._moment.values
        height, turn, pace, span, when, random = luck(numbers, values.seed, 6)
        age = parents["life"] * (1 - when * F32(1 - values.shed_from))
        born = parents["born"] + age
        kick = self._setting("spark_velocity", frames) * parents["scale"] * _varied(pace, 0.5)
        sparks = parents | {
            "born": born,
            "origin": self._flight.at(parents, age, born),
            "velocity": _directions(height, turn) * kick + self._flight.velocity(parents, age) * F32(CARRIED),
            "life": (1 - span * F32(1 - SHORTEST_SPARK)) * F32(values.spark_life),
            "size": parents["size"] * self._setting("spark_size", frames),
            "random": random,
            "head_start": age,
        }
        self._flight.land(sparks, frames)
        return sparks

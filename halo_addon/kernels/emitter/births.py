"""How each particle sets off. It depends on the particle's number, and on nothing that was worked out before."""

import math
from functools import lru_cache

import numpy as np

from ...arrays import Array
from ...timeline.moment import Moment
from ...timeline.path import Path, scale_of
from ..spaces import turned
from .flight import Flight, Particles
from .outlet import SPOTS, Outlet
from .schedule import Plan, Schedule

F32, U64 = np.float32, np.uint64
CARRIED = 0.35  # share of its particle's velocity that a spark keeps
SHORTEST_SPARK = 0.4  # of `spark_life`
NONE, ORIGIN = np.zeros(1, F32), np.zeros((3, 1), F32)


@lru_cache(16)
def _streams(seed: int, rows: int) -> Array:
    return np.random.SeedSequence([seed, rows]).generate_state(math.ceil(rows / 4), U64)[:, None]


def luck(numbers: Array, seed: int, rows: int) -> Array:
    """Rows of random numbers from 0 to 1, for each of some whole numbers. The mixing is SplitMix64's."""
    mixed = numbers.astype(np.int64, copy=False).view(U64) * U64(0x9E3779B97F4A7C15) + _streams(seed, rows)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> U64(shift)
        mixed *= U64(factor)
    mixed ^= mixed >> U64(31)
    found = mixed.view(np.uint16).reshape(len(mixed), -1, 4).transpose(0, 2, 1).astype(F32, order="C")
    found += F32(0.5)
    found *= F32(2**-16)
    return found.reshape(-1, len(numbers))[:rows]


def _directions(height: Array, turn: Array, cone: Array | float = 180.0) -> Array:
    """Spread evenly within some degrees of the Z axis."""
    drop = height * np.asarray(1 - np.cos(np.radians(cone)), F32)
    aside, angle = np.sqrt(drop * (2 - drop)), turn * F32(math.tau)
    return np.array([aside * np.cos(angle), aside * np.sin(angle), 1 - drop])


def _along(normal: Array, vectors: Array) -> Array:
    """Turned by the least that takes the Z axis to the normal, or its opposite if that is nearer."""
    side = np.copysign(F32(1), normal[2])
    x, y, z = vectors
    lean = (normal[0] * x + normal[1] * y) / (1 + np.abs(normal[2]))
    return np.array([x + normal[0] * (z - lean), y + normal[1] * (z - lean), normal[2] * (z - lean) - side * lean])


class Births:
    """Holds for as long as the settings, the keys and the path do."""

    def __init__(self, moment: Moment, path: Path, plan: Plan, outlet: Outlet | None) -> None:
        self._moment, self._path, self._per_lap, self._outlet = moment, path, plan.per_lap, outlet
        self.anchor = path.at(moment.start)[:3, 3].copy()
        self.schedule = Schedule(moment, plan)
        self.flight = Flight(moment, self.schedule.clock, self.anchor, plan.longest)

    def of(self, numbers: Array) -> Particles:
        """Each particle is followed by its sparks."""
        born, frames = self.schedule.births(numbers)
        numbers = numbers % self._per_lap if self._per_lap else numbers
        particles = self._launched(numbers, born, frames)
        if not (count := self._moment.values.sparks):
            return particles
        particles = {name: np.broadcast_to(own, (*own.shape[:-1], len(born))) for name, own in particles.items()}
        parents = {name: own.repeat(count, axis=-1) for name, own in particles.items()}
        sparks = self._shed(parents, (numbers[:, None] * count + np.arange(count)).ravel(), frames.repeat(count))
        families = {
            name: np.concatenate([own[..., None], sparks[name].reshape(*own.shape, count)], axis=-1)
            for name, own in particles.items()
        }
        return {name: family.reshape(*family.shape[:-2], -1) for name, family in families.items()}

    def _setting(self, name: str, frames: Array) -> Array:
        return np.array(self._moment.setting(name, frames), F32, ndmin=1)

    def _is_used(self, name: str) -> bool:
        return name in self._moment.history.tracks or bool(getattr(self._moment.values, name))

    def _varied(self, name: str, chance: Array, frames: Array) -> Array | int:
        """A factor about 1."""
        if not self._is_used(name):
            return 1
        spread = self._setting(name, frames)
        return chance * (2 * spread) + (1 - spread)

    def _spots(self, chance: Array, born: Array) -> Array:
        """Each particle's index among the outlet's spots, which are in the order in which a pen would draw them."""
        if seconds := self._moment.values.trace_time:
            lap = self.schedule.clock.at(self._moment.start + self._moment.loop * self._moment.fps)
            chance = born / (lap / max(round(lap / seconds), 1) if lap else seconds) % 1
        return (chance * SPOTS).astype(np.intp).clip(max=SPOTS - 1)

    def _launched(self, numbers: Array, born: Array, frames: Array) -> Particles:
        values, (matrices, change), tint = self._moment.values, self._path.along(frames), None
        height, turn, pace, size = luck(numbers, values.seed, 4)
        needs_more = self._outlet or self._is_used("scatter") or self._is_used("life_spread")
        span, spot, *scatter = luck(numbers, values.seed, 5) if needs_more else (NONE, NONE)
        scale, start, spots = np.maximum(scale_of(matrices), F32(1e-9)), ORIGIN, None
        if self._is_used("scatter"):
            start = _directions(*scatter[:2]) * (np.cbrt(scatter[2]) * self._setting("scatter", frames))
        heading = _directions(height, turn, self._setting("cone", frames))
        heading *= self._setting("velocity", frames) * self._varied("velocity_spread", pace, frames)
        if self._outlet:
            picked = self._spots(spot, born)
            spots, tint = self._outlet.at(picked, self._moment, frames), self._outlet.colors(picked)
            heading = _along(spots.normal, heading) if values.along_normal else heading
        if spots and spots.change is not None:  # on a model in the world
            origin, moving = spots.place + start * scale, spots.change
            velocity = heading * scale if values.along_normal else turned(matrices, heading)
        else:
            start = start + spots.place if spots else start
            origin, velocity = turned(matrices, start) + matrices[:, 3], turned(matrices, heading)
            moving = turned(change, start) + change[:, 3] if self._is_used("inherit") else ORIGIN
        if self._is_used("inherit"):
            velocity += moving * (self._setting("inherit", frames) * self._moment.fps)
        life = self._setting("life", frames) * self._varied("life_spread", span, frames)
        particles = {
            "born": born,
            "origin": origin - self.anchor.astype(F32)[:, None],
            "velocity": velocity,
            "life": life,
            "scale": scale,
            "size": scale * self._varied("size_spread", size, frames),
            "curl": scale * self._setting("curl", frames) / life if self._is_used("curl") else NONE,  # in a second
            "head_start": NONE,
        }
        if tint is not None and values.shape_colors:
            particles["tint"] = tint
        self.flight.land(particles, frames)
        return particles

    def _shed(self, parents: Particles, numbers: Array, frames: Array) -> Particles:
        values = self._moment.values
        height, turn, pace, span, when = luck(numbers, values.seed, 6)[:5]
        age = parents["life"] * (1 - when * F32(1 - values.shed_from))
        born = parents["born"] + age
        kick = self._setting("spark_velocity", frames) * parents["scale"] * (pace + F32(0.5))
        sparks = parents | {
            "born": born,
            "origin": self.flight.at(parents, age, born),
            "velocity": _directions(height, turn) * kick + self.flight.velocity(parents, age) * F32(CARRIED),
            "life": (1 - span * F32(1 - SHORTEST_SPARK)) * F32(values.spark_life),
            "size": parents["size"] * self._setting("spark_size", frames),
            "head_start": age,
        }
        self.flight.land(sparks, frames)
        return sparks

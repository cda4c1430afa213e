"""Particles of one sort, each thrown once and then left to the air.

A place has five numbers: x, y and z, how far it has fallen, and for how many seconds the wind has carried it.
Which way is down, and the wind, can therefore change without anything being thrown again.
"""

from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from ...arrays import Array

F32 = np.float32
FALLEN, BLOWN = 3, 4
STEPS = 256  # in a life


class Colors(NamedTuple):
    own: Array
    painted: Array  # how much of the gradient's colour is added to that


class Burn(NamedTuple):
    """How particles look through their lives: some rows of STEPS. Each row starts and ends unseen."""

    light: Colors
    paint: Colors  # as they were picked, with no heat and no ember, for particles that cover
    strength: Array
    size: Array
    steady: Array  # the strength without its flicker


class Sites(NamedTuple):
    """When and where things are thrown from."""

    time: Array
    place: Array  # five rows
    velocity: Array

    def repeat(self, times: int) -> "Sites":
        return Sites(*(each.repeat(times, axis=-1) for each in self))


@dataclass(frozen=True, eq=False)
class Swarm:
    born: Array
    life: Array
    place: Array
    velocity: Array
    sink: Array  # m/s at which each falls in the end
    size: Array
    glow: Array
    row: Array  # of `burn`
    shade: Array  # its place in the gradient
    burn: Burn
    drag: float
    drift: float = 1.0  # the share of the wind's speed that they take up
    shading: float = 0.0  # how far they move along the gradient in their lives
    softness: float | None = None  # in place of the setting
    is_climb: bool = False

    def __len__(self) -> int:
        return len(self.born)

    def __getitem__(self, chosen: Array | slice) -> "Swarm":
        arrays = {
            each.name: value for each in fields(self) if isinstance(value := getattr(self, each.name), np.ndarray)
        }
        return replace(self, **{name: np.ascontiguousarray(array[..., chosen]) for name, array in arrays.items()})

    def terminal(self) -> Array:
        """The velocity that each comes to."""
        velocity = np.zeros((5, len(self)), F32)
        velocity[FALLEN], velocity[BLOWN] = self.sink, self.drift
        return velocity

    def sites(self, share: Array | float) -> Sites:
        """Each particle at some shares of its life: one number, or a row for each particle."""
        age = (self.life[:, None] * share).astype(F32)
        terminal = self.terminal()[..., None]
        extra, left = self.velocity[..., None] - terminal, np.exp(age * F32(-self.drag))
        place = self.place[..., None] + extra * ((1 - left) / F32(self.drag)) + terminal * age
        return Sites((self.born[:, None] + age).ravel(), place.reshape(5, -1), (terminal + extra * left).reshape(5, -1))


def thrown(
    sites: Sites,
    kick: Array | float,
    burn: Burn,
    drag: float,
    *,
    life: Array | float,
    size: Array | float,
    carried: float = 0.0,
    sink: Array | float = 0.0,
    glow: Array | float = 1.0,
    row: Array | int = 0,
    shade: Array | float = 0.0,
) -> Swarm:
    """A particle from each site. `kick` is how far it would fly, and `carried` its share of the site's velocity."""
    count, velocity = len(sites.time), (sites.velocity * carried).astype(F32)
    velocity[:3] += np.multiply(kick, drag, dtype=F32)

    def each(value: Array | float) -> Array:
        return np.broadcast_to(value, count).astype(F32)

    rows, place = np.broadcast_to(row, count).astype(np.int32), sites.place.astype(F32)
    return Swarm(
        each(sites.time), each(life), place, velocity, each(sink), each(size), each(glow), rows, each(shade), burn, drag
    )

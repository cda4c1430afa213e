"""A number that either moves or holds still, and arithmetic on such numbers."""

from collections.abc import Callable, Hashable, Sequence
from ctypes import c_float

from bpy.types import ID

from ...timeline.history import Track

Reading = Track | float
# Reads one channel of a data-block. None means that its animation, if it has any, leaves the stored value alone.
Follow = Callable[[ID, str, int], Reading | None]


class Unfollowable(Exception):
    """A value's past cannot be known without playing the scene. The message says why."""


def single(value: float) -> float:
    """Rounded as Blender stores it, which decides on which side of a threshold a value falls."""
    return c_float(value).value


def moves(reading: Reading | None) -> bool:
    return isinstance(reading, Track)


def stamp_of(reading: Reading) -> Hashable:
    return reading.stamp if isinstance(reading, Track) else reading


def mapped(function: Callable[[float], float], reading: Reading) -> Reading:
    """A function of one reading. It keeps the reading's stamp."""
    if not isinstance(reading, Track):
        return function(reading)
    at = reading.at
    return Track(lambda frame: function(at(frame)), reading.first, reading.last, reading.stamp)


def combined(function: Callable[[list[float]], float], parts: Sequence[Reading], stamp: Hashable) -> Reading:
    """A function of several readings. `stamp` must cover both the function and the parts."""

    def at(frame: float) -> float:
        return function([part.at(frame) if isinstance(part, Track) else part for part in parts])

    moving = [part for part in parts if isinstance(part, Track)]
    if not moving:
        return at(0)
    return Track(at, min(part.first for part in moving), max(part.last for part in moving), stamp)

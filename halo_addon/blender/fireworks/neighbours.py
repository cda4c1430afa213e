"""A bake holds the light of other bursts on its smoke, and so is out of date once one of them changes."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...core.effect import Values
from ...timeline.moment import Moment
from ..delivery.bake_record import crc

_FIXED = ("description", "palette", "pattern", "text", "seed", "burst_frame", "burst_height")
_KEYABLE = ("size", "brightness")


class Neighbour(NamedTuple):
    obj: Object
    values: Values
    burning: tuple[float, float]  # frames


class Neighbours:
    """Stands in for a firework's source in the record of its bake."""

    def __init__(self, fireworks: Iterable[Neighbour]) -> None:
        self._table = np.array([_row(*each) for each in fireworks]).reshape(-1, 7)
        self.during = 0.0, 0.0  # the frames in which the smoke that is asked about hangs

    def digest(self, obj: Object, moment: Moment) -> list[float]:
        uid, first, last = self._table.T[:3]
        near = self._table[(uid != obj.session_uid) & (first < self.during[1]) & (last > self.during[0]), 3:]
        return [len(near), near[:, 0].sum(), *(near[:, 1:] - _place(obj)).sum(axis=0).tolist()]


def _place(obj: Object) -> tuple[float, ...]:
    return (0, 0, 0) if _is_keyed(obj) else obj.location[:]


def _is_keyed(obj: Object) -> bool:
    """Its values then differ from frame to frame. A bake's own drivers do not count."""
    animation = obj.animation_data
    if animation is None:
        return False
    return bool(animation.action or animation.nla_tracks) or any(each.data_path[0] != "[" for each in animation.drivers)


def _row(obj: Object, values: Values, burning: tuple[float, float]) -> tuple[float, ...]:
    facts = [getattr(values, name, None) for name in (_FIXED if _is_keyed(obj) else _FIXED + _KEYABLE)]
    return obj.session_uid, *burning, crc(facts) % 1009, *_place(obj)

"""A bake holds the light of other bursts on its smoke, and so is out of date once one of them changes."""

from collections.abc import Iterable
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...arrays import Array
from ...core.effect import Values
from ...timeline.moment import Moment
from .. import properties
from ..delivery.bake_record import crc
from ..nodes import shading

# The settings that decide a firework's light. They are named, so that one added later outdates no saved bake.
_FIXED = (
    *("description", "palette", "pattern", "realistic", "count", "text", "color_by"),
    *("seed", "burst_frame", "burst_height", "wind", "wind_direction"),
)
_KEYABLE = ("size", "brightness", "particle_size")


class Neighbour(NamedTuple):
    obj: Object
    values: Values
    burning: tuple[float, float]  # frames


class Neighbours:
    """Stands in for a firework's source in the record of its bake."""

    def __init__(self, fireworks: Iterable[Neighbour]) -> None:
        self._table = np.array([_row(*each) for each in fireworks]).reshape(-1, 7)
        self._in_scenes = _in_scenes(self._table[:, 0])
        self.during = 0.0, 0.0  # the frames in which the smoke that is asked about hangs

    def digest(self, obj: Object, moment: Moment) -> list[float]:
        """Of those that burn in its scenes meanwhile: their number, and their checksums and offsets, summed."""
        uid, first, last = self._table.T[:3]
        is_own = uid == obj.session_uid
        shares_scene = self._in_scenes @ self._in_scenes[is_own].any(axis=0)
        near = self._table[~is_own & shares_scene & (first < self.during[1]) & (last > self.during[0]), 3:]
        return [len(near), near[:, 0].sum(), *(near[:, 1:] - _place(obj)).sum(axis=0).tolist()]


def _in_scenes(uids: Array) -> Array:
    """A row for each object, and a column for each scene. One that no scene holds may be instanced in any."""
    columns = []
    for scene in bpy.data.scenes:
        held = [obj.session_uid for each in (scene, scene.background_set) if each for obj in each.objects]
        columns.append(np.isin(uids, held))
    found = np.column_stack(columns)
    return found | ~found.any(axis=1, keepdims=True)


def _place(obj: Object) -> tuple[float, ...]:
    return (0, 0, 0) if _is_keyed(obj) else obj.location[:]


def _is_keyed(obj: Object) -> bool:
    """Its values then differ from frame to frame. A bake's own drivers do not count."""
    animation = obj.animation_data
    if animation is None:
        return False
    return bool(animation.action or animation.nla_tracks) or any(each.data_path[0] != "[" for each in animation.drivers)


def _row(obj: Object, values: Values, burning: tuple[float, float]) -> tuple[float, ...]:
    settings = values._asdict()
    facts = [settings.get(name) for name in _FIXED]
    if not _is_keyed(obj):
        facts += [settings.get(name) for name in _KEYABLE]
        facts += [obj.rotation_euler[:], obj.rotation_quaternion[:], obj.scale[:], obj.hide_render]
    if picture := getattr(properties.settings_of(obj), "picture", None):
        facts.append(picture.packed_file and picture.packed_file.size)
    if node := shading.ramp_node(obj, "gradient"):
        animation = node.id_data.animation_data
        facts.append(None if animation and animation.action else shading.read_stops(node.color_ramp))
    return obj.session_uid, *burning, crc(facts) % 1009, *_place(obj)  # small, as a record allows for rounding

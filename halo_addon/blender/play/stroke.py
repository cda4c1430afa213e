"""The pointer as a force field: a line along its ray, which parts the particles that lie under it."""

from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Quaternion, Vector

from ...arrays import Array
from ...timeline.history import Track
from ...timeline.path import Path
from ...timeline.world import NUMBERS, Field, Switches
from ..authoring import keys

PUSH = 0.55  # of its reach
SWITCHES = Switches("FORCE", "LINE", use_max_distance=True)
_CHANNELS = (
    *(("location", index) for index in range(3)),
    *(("rotation_quaternion", index) for index in range(4)),
    ("field.distance_max", -1),
    ("field.strength", -1),
)


class Pose(NamedTuple):
    place: Vector
    direction: Vector
    reach: float


class Stroke:
    def __init__(self) -> None:
        self.lead = 0.0  # frames by which its wake has run on while the timeline stood still
        self.pose: Pose | None = None  # None while it is lifted
        self.changed = -np.inf  # the last frame at which it moved
        self._keys: list[tuple[float, ...]] = []  # a frame, and a value for each of _CHANNELS

    def note(self, frame: float) -> None:
        """Keep its pose as that of the frame."""
        frame += self.lead
        if self._keys and self._keys[-1][0] >= frame:
            self._keys.pop()
        if self.pose:
            turn = Quaternion(self._keys[-1][4:8]) if self._keys else Quaternion()
            if (axis := turn @ Vector((0, 0, -1))).angle(self.pose.direction) > 1e-3:
                turn = axis.rotation_difference(self.pose.direction) @ turn  # the least turn, so that keys blend well
            values = (*self.pose.place[:], *turn[:], self.pose.reach, PUSH * self.pose.reach)
            if not (self._keys and self._keys[-1][-1]):  # it comes down where it is, and sweeps nothing on its way
                before = max(frame - 1, (self._keys[-1][0] + frame) / 2) if self._keys else frame - 1
                self._keys.append((before, *values[:-1], 0.0))
        elif self._keys:
            values = (*self._keys[-1][1:-1], 0.0)
        else:
            return
        if values != self._keys[-1][1:]:
            self.changed = frame
        elif len(self._keys) > 1 and values == self._keys[-2][1:]:  # a pose that is held needs only two keys
            self._keys.pop()
        self._keys.append((frame, *values))

    def field(self, ahead: float) -> Field:
        """As recording would give it, for an effect that is some frames ahead of the timeline."""
        frames, *columns = np.array(self._keys).T
        frames = frames - self.lead + ahead

        def sample(at: Array) -> Array:
            *place, w, x, y, z = (np.interp(at, frames, column) for column in columns[:7])
            axis = 2 * (x * z + w * y), 2 * (y * z - w * x), w * w - x * x - y * y + z * z
            matrices = np.tile(np.eye(3, 4), (len(at), 1, 1))  # of which a line needs only the place and the Z axis
            matrices[..., 2], matrices[..., 3] = np.transpose(axis), np.transpose(place)
            return matrices

        reach, strength = (Track(lambda at, each=each: float(np.interp(at, frames, each))) for each in columns[7:])
        numbers = dict.fromkeys(NUMBERS, 0.0) | {"distance_max": reach, "strength": strength}
        return Field(SWITCHES, numbers, Path(sample, None))

    def write(self, obj: Object, end: float) -> None:
        """As keys, in place of any in the same stretch. It is lifted at `end`, if it is still down."""
        if self._keys[-1][-1]:
            self._keys.append((max(end, self._keys[-1][0] + 1), *self._keys[-1][1:-1], 0.0))
        frames, *columns = zip(*self._keys, strict=True)
        for (path, index), column in zip(_CHANNELS, columns, strict=True):
            keys.write(obj, path, list(zip(frames, column, strict=True)), "LINEAR", index=index)


def new_field(scene: Scene) -> Object:
    """An ordinary force field. Not for a frame handler, as only an operator can make one."""
    obj: Any = bpy.data.objects.new("Pointer", None)
    scene.collection.objects.link(obj)
    with bpy.context.temp_override(object=obj, active_object=obj):
        bpy.ops.object.forcefield_toggle()
    for name, value in SWITCHES._asdict().items():
        setattr(obj.field, name, value)
    obj.rotation_mode, obj.field.falloff_power = "QUATERNION", 0
    return obj

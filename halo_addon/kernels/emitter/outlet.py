"""Where on its shape each particle is born."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...core.effect import Values
from ...core.errors import HaloError
from ...shapes.shape import Shape
from ...shapes.spread import Anchors
from ...timeline import poses
from ...timeline.moment import Moment
from ...timeline.poses import Poses
from ..forms.placing import Placing
from ..spaces import Transform, cross, dot

F32 = np.float32
SPOTS = 2**16  # spread evenly over the shape, of which each particle picks one


class Spots(NamedTuple):
    """The rows are x, y and z."""

    place: Array
    normal: Array
    change: Array | None = None  # of the place in a frame. With it, all three are in the world's space


class Outlet:
    def __init__(self, values: Values, shape: Shape, past: Poses | None) -> None:
        """With a `past`, the shape is a model in the world. Otherwise it lies in the effect's space."""
        self.shape, self._past, self._part = shape, past, shape.part_for(values.spread_on)
        if values.trace_time and values.spread_on == "AUTO":
            with suppress(HaloError):  # with no outline, it sweeps from left to right
                self._part = shape.part_for("OUTLINE")
        spread = shape.spread(SPOTS, self._part, values.seed)
        self._spread = spread.in_order(np.argsort(spread.along, kind="stable"))
        self.has_colors = spread.color is not None

    def colors(self, spots: Array) -> Array | None:
        return None if self._spread.color is None else self._spread.color.take(spots, axis=1)

    def at(self, spots: Array, moment: Moment, frames: Array) -> Spots:
        anchors = Anchors(*(rows.take(spots, axis=1) for rows in self._spread.anchors))
        offset = F32(0) if self._spread.offset is None else self._spread.offset.take(spots, axis=1)
        shape = self.shape
        if self._past:
            place, normal, change = np.empty((3, 3, len(spots)), F32)
            for run, before, after, gone in self._past.around(frames):
                some = Anchors(*(rows[:, run] for rows in anchors))
                start = some.place(before)
                way = some.place(after) - start
                place[:, run], change[:, run] = start + way * gone, way * F32(poses.STEPS)
                normal[:, run] = self._normals(some, before, start)
            return Spots(place + offset, normal, change)
        place = anchors.place(shape.pose) + offset
        if shape.is_model:
            return Spots(place, self._normals(anchors, shape.pose, place))
        stand = Transform(np.pad(Placing(1, moment.values.upright and shape.is_flat, 0, 0).matrix(), (0, 1)))
        place, normal = (stand(rows, np.empty_like(place)) for rows in (place, self._spread.normal.take(spots, axis=1)))
        return Spots(place * np.asarray(moment.setting("shape_size", frames), F32), normal)

    def _normals(self, anchors: Anchors, pose: Array, place: Array) -> Array:
        """Off a face, they point away from the model's middle."""
        if self._part == "SURFACE":
            first, second, third = (pose.take(corner, axis=1) for corner in anchors.vertices)
            away = cross(second - first, third - first)
        else:
            away = place - pose.mean(axis=1, keepdims=True)
        return away / (np.sqrt(dot(away, away)) + F32(1e-30))

"""Finds the particles under the pointer, has it part them, and records that."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Vector

from ...effects import features
from ...timeline.moment import Moment
from .. import field_lists, runtime
from ..attributes import read_attribute
from ..context import exists, fps_of
from ..handlers import Seen
from ..live import LiveEffect
from . import stroke
from .preview import Preview
from .stroke import Pose, Stroke
from .zones import Visible

LOOKED_AT = 5000  # of an effect's points, to tell whether the pointer touches it


class Beam(NamedTuple):
    """The pointer's ray, and the radius that it has at its origin and gains with each unit."""

    origin: Vector
    direction: Vector
    radius: float
    widening: float

    def meets(self, points: Any, margins: Any = 0.0) -> tuple[Any, Any]:
        """Which of some points in the world lie in it, and how far along it they are."""
        offsets, direction = points - np.array(self.origin[:]), np.array(self.direction[:])
        depths = (offsets * direction).sum(axis=1)
        aside = np.linalg.norm(offsets - depths[:, None] * direction, axis=1)
        return (depths > -margins) & (aside < self.radius + self.widening * depths + margins), depths


class Parting:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._stroke = scene, Stroke()
        self._parted: dict[int, LiveEffect] = {}  # by session_uid
        self._field: Object | None = None  # of the recording that is under way
        self._finished: list[tuple[Stroke, list[LiveEffect], float]] = []  # passes that are yet to be keyed
        self._updates, self._lives, self._spheres = -1, list[LiveEffect](), np.zeros((0, 4))

    @property
    def is_down(self) -> bool:
        return self._stroke.pose is not None

    def point(self, beam: Beam, depsgraph: Depsgraph, visible: Visible) -> None:
        self._follow(depsgraph)
        is_near, depths = beam.meets(self._spheres[:, :3], self._spheres[:, 3])
        touched = []
        for number in np.flatnonzero(is_near).tolist():
            live = self._lives[number]
            is_parted = live.obj.session_uid in self._parted
            if is_parted or (visible(live.obj) and not live.is_baked and _touches(beam, live.obj, depsgraph)):
                self._parted[live.obj.session_uid] = live
                touched.append(max(float(depths[number]), float(self._spheres[number, 3]) / 10))
        if touched:
            depth = min(touched)
            self._move(Pose(beam.origin + beam.direction * depth, beam.direction, beam.radius + beam.widening * depth))
        else:
            self.lift()

    def lift(self) -> None:
        if self.is_down:
            self._move(None)

    def _move(self, pose: Pose | None) -> None:
        self._stroke.pose = pose
        self.note()
        self._show()

    def note(self) -> None:
        self._stroke.note(self._scene.frame_current_final)

    def _show(self) -> None:
        for live in filter(lambda live: exists(live.obj), self._parted.values()):
            live.preview = live.preview or Preview()
            live.preview.parting = partial(_with_stroke, self._stroke, live.obj)
            live.redraw()

    def _follow(self, depsgraph: Depsgraph) -> None:
        """A sphere round each effect, kept from one move of the pointer to the next."""
        if self._updates != Seen.updates:
            self._updates = Seen.updates
            self._lives = [live for live in runtime.known() if live.effect.can(features.PARTICLES)]
            self._spheres = np.reshape([_sphere(live.obj.evaluated_get(depsgraph)) for live in self._lives], (-1, 4))

    def tick(self, frames: float, is_recording: bool) -> bool:
        """`frames` have passed that the timeline has not counted. Returns whether a wake still moves."""
        settling = max((live.reader.values.settle_time for live in self._parted.values()), default=0)
        now = self._scene.frame_current_final + self._stroke.lead
        if not self._parted or now > self._stroke.changed + settling * fps_of(self._scene) + 1:
            if self._parted and not (self.is_down or is_recording):
                self.end_pass(None)
            return False
        if frames:
            self._stroke.lead += frames
            self.note()
            self._show()
        return True

    def end_pass(self, recorded_until: float | None, carries_on: bool = False) -> None:
        """Start afresh, perhaps with the pointer where it is. With a frame, the pass is kept for `write_keys`."""
        parted = [live for live in self._parted.values() if exists(live.obj)]
        if recorded_until is not None and (editable := [live for live in parted if not live.obj.library]):
            self._finished.append((self._stroke, editable, recorded_until))
        for live in parted:
            if live.preview:
                live.preview.parting = None
                live.preview = None if live.preview.is_empty else live.preview
            live.redraw()
        pose, self._stroke = self._stroke.pose, Stroke()
        if pose and carries_on:
            self._move(pose)
        else:
            self._parted = {}

    def write_keys(self, is_over: bool) -> bool:
        """All the passes of one recording go on one field. Returns whether there were any."""
        finished, self._finished = self._finished, []
        for each, lives, end in finished:
            if self._field is None or not exists(self._field):
                self._field = stroke.new_field(self._scene)
            each.write(self._field, end)
            for obj in (live.obj for live in lives if exists(live.obj)):
                field_lists.relist(obj, [*field_lists.entries(obj), self._field])
        self._field = None if is_over else self._field
        return bool(finished)


def _with_stroke(pointer: Stroke, obj: Object, moment: Moment, ahead: float) -> Moment:
    world = moment.world._replace(fields=(*moment.world.fields, pointer.field(ahead)))
    return moment._replace(world=world, placed=moment.placed or tuple(row[:] for row in obj.matrix_world))


def _sphere(evaluated: Object) -> tuple[float, ...]:
    low, high = (evaluated.matrix_world @ Vector(evaluated.bound_box[corner]) for corner in (0, 6))
    return *((low + high) / 2)[:], (high - low).length / 2


def _touches(beam: Beam, obj: Object, depsgraph: Depsgraph) -> bool:
    evaluated: Any = obj.evaluated_get(depsgraph)
    attributes, matrix = evaluated.data.attributes, np.array(evaluated.matrix_world)
    if "position" not in attributes or not evaluated.is_evaluated:
        return False
    points = read_attribute(attributes["position"])
    return bool(beam.meets(points[:: len(points) // LOOKED_AT | 1] @ matrix[:3, :3].T + matrix[:3, 3])[0].any())

"""An object as a shape: spread as its snapshot stands, and followed as it moves and deforms."""

import math
import zlib
from collections.abc import Hashable, Mapping
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any, NamedTuple, cast

import bpy
import numpy as np
from bpy.types import Depsgraph, NodeTree, Object, Scene
from mathutils import Matrix

from ...arrays import Array
from ...core.errors import HaloError
from ...pictures.cells import DARK
from ...shapes.shape import Shape
from ...timeline.moment import Moment
from ...timeline.path import scale_of
from ..context import fps_of
from ..sources import meshes
from . import past, snapshots
from .snapshots import Pose

PROBES = 64  # triangles that tell whether the model has colours, and whether they have changed
TURN = math.radians(20)  # a model that the user turns further than this gets a new snapshot
NO_TURN = 2e-3  # radians that may be only rounding


class _Seen(NamedTuple):
    frame: float
    points: Array  # in the world
    matrix: Matrix  # of its object, in the effect's space


class FollowedModel:
    def __init__(self, model: Object) -> None:
        self.model, self.name = model, f"The shape {model.name!r}"
        self.shape: Shape | None = None
        self.past = past.Past(model)
        self.digest: list[float] = []
        self._inputs: Hashable = None  # of the shape
        self._size = 1.0  # of the object's scale, at rest
        self._parts: set[int] = set()  # by session_uid, as last noticed
        self._is_touched = self._is_reshaped = False  # as Blender reports it, since it was last followed
        self._is_outdated = False  # its snapshot, which is kept until the model leaves Edit Mode
        self._paintings = 0
        self._last: _Seen | None = None  # when it was last followed

    def notice(self, changed: Mapping[int, Any]) -> bool:
        parts = meshes.parts(self.model)
        before, self._parts = self._parts, {part.session_uid for part in parts}
        is_reshaped = any(part.data and part.data.session_uid in changed for part in parts if part.type != "ARMATURE")
        is_reshaped = is_reshaped and any(update.is_updated_geometry for update in changed.values())
        materials = {slot.material.session_uid for part in parts for slot in part.material_slots if slot.material}
        is_painted = any(uid in materials or isinstance(each.id, bpy.types.Image) for uid, each in changed.items())
        is_touched = is_reshaped or bool(before and before != self._parts) or not self._parts.isdisjoint(changed)
        self._is_touched, self._is_reshaped = self._is_touched or is_touched, self._is_reshaped or is_reshaped
        self._paintings += is_painted or is_reshaped
        return self.past.notice(changed, is_touched or is_painted)

    def keep_snapshot(self, obj: Object, depsgraph: Depsgraph) -> None:
        """After an edit, take one if the model's is missing or out of date."""
        snapshot, model = snapshots.of(obj, self.model), self.model
        if depsgraph.mode != "VIEWPORT" or obj.library:
            return
        to_effect, differences = _to_effect(obj, depsgraph), snapshots.render_differences(meshes.parts(model))
        rendered = repr([(name, value) for _, name, value in differences])
        if snapshot and self._is_touched and not self._is_outdated:
            self._is_outdated = self._has_changed(snapshot, self._seen(obj, depsgraph))
        self._is_touched = self._is_reshaped = False
        if snapshot and (model.mode != "OBJECT" or (snapshot.get("rendered") == rendered and not self._is_outdated)):
            return
        elsewhere = partial(past.with_size, obj, model, fps_of(cast(Scene, depsgraph.scene)), _frame(depsgraph))
        with nullcontext(depsgraph) if past.has_size(model, depsgraph) else elsewhere() as found:
            snapshot = snapshots.take(obj, model, self._pose(to_effect, found))
        snapshot["rendered"], self._is_outdated = rendered, False
        if differences:
            with snapshots.as_rendered(differences), elsewhere() as found:
                snapshots.add(snapshot, self._pose(to_effect, found))

    def _has_changed(self, snapshot: NodeTree, now: _Seen) -> bool:
        """By the user's hand. Blender also reports a model as edited when it is hidden, or a script sets the frame."""
        kept, last = snapshots.pose_in(snapshot, len(now.points)), self._last
        if kept is None or last is None or last.frame != now.frame:
            return kept is None
        if self._is_reshaped and not np.array_equal(now.points, last.points):
            return True
        return _angle(last.matrix, now.matrix) > NO_TURN and _angle(kept.matrix, now.matrix) > TURN

    def _seen(self, obj: Object, depsgraph: Depsgraph) -> _Seen:
        matrix = _to_effect(obj, depsgraph) @ self.model.evaluated_get(depsgraph).matrix_world
        return _Seen(_frame(depsgraph), meshes.points(self.model, depsgraph), matrix)

    def _pose(self, to_effect: Matrix, depsgraph: Depsgraph) -> Pose:
        found = meshes.read(self.model, depsgraph)
        self._refuse_empty(found.points)
        matrix = to_effect @ self.model.evaluated_get(depsgraph).matrix_world
        return Pose(_carried(found.points, to_effect), found.triangles, matrix)

    def _refuse_empty(self, points: Array) -> None:
        if not len(points):
            raise HaloError(f"{self.name} is empty: neither it nor a child of it has a mesh, a curve or a text.")
        if not np.isfinite(points).all():
            raise HaloError(f"{self.name} has a vertex whose position is not a number.")

    def follow(self, obj: Object, depsgraph: Depsgraph, frame: float, lights_dark: bool) -> bool:
        """Colours are those at `frame`. Returns whether the shape has moved."""
        _, world, matrix = self._last = self._seen(obj, depsgraph)
        self._refuse_empty(world)
        points, snapshot = _carried(world, _to_effect(obj, depsgraph)), snapshots.of(obj, self.model)
        # A model whose vertices come and go is spread anew at each frame.
        is_kept = snapshot is not None and str(len(points)) in snapshot
        rest = (snapshot.session_uid, len(points)) if snapshot and is_kept else zlib.crc32(points.tobytes())
        if (inputs := (rest, self._paintings, frame, lights_dark)) != self._inputs:
            found = meshes.read(self.model, depsgraph, frame)
            kept = snapshots.pose_in(snapshot, len(points))
            if kept is None or len(kept.triangles) != len(found.triangles):
                kept = Pose(points, found.triangles, matrix)
            colors = _colors(found, lights_dark)
            self.shape = Shape(self.name, kept.points, kept.triangles, found.edges, found.colors if colors else None)
            self.shape.is_model, self._inputs, self._size = True, inputs, _scale(kept.matrix)
            self.digest = [*(snapshot["digest"] if snapshot else ()), *colors]
        assert self.shape is not None
        return self.shape.move(points, round(_scale(matrix) / (self._size or 1), 5))

    def look_back(self, obj: Object, moment: Moment) -> None:
        """Give the shape its motion, if the effect's trails or velocities need that."""
        shape, path, values = self.shape, moment.world.path, moment.values
        assert shape is not None
        shape.pose_at = None
        if path and values.stay_behind and (values.trail_steps or values.extra_attributes):
            with nullcontext() if values.trail_steps else suppress(HaloError):
                poses, moves = self.past.poses(obj, moment)
                shape.pose_at = past.Rewinding(poses, moment, shape.pose) if moves or path.moves else None


def _frame(depsgraph: Depsgraph) -> float:
    return cast(Scene, depsgraph.scene_eval).frame_current_final


def _to_effect(obj: Object, depsgraph: Depsgraph) -> Matrix:
    return obj.evaluated_get(depsgraph).matrix_world.inverted_safe()


def _carried(points: Array, matrix: Matrix) -> Array:
    rows = np.array(matrix, np.float32)
    return np.einsum("pj,ij->pi", points, rows[:3, :3]) + rows[:3, 3]


def _scale(matrix: Matrix) -> float:
    return float(scale_of(np.array(matrix)))


def _angle(one: Any, other: Any) -> float:
    return 2 * math.acos(min(abs(one.to_quaternion().dot(other.to_quaternion())), 1))


def _colors(model: meshes.Model, lights_dark: bool) -> list[float]:
    """Numbers that change when its materials do. Empty if it has no colours that added light would show."""
    if not len(model.triangles):
        return []
    probes = np.linspace(0, len(model.triangles) - 1, PROBES).astype(int)
    colors = model.colors(probes, np.full((PROBES, 3), 1 / 3, np.float32))
    is_bare = (colors == 1).all() and not any(any(coat.materials) for coat in model.coats)
    if is_bare or (lights_dark and colors.max() < DARK):
        return []
    return [float(number) for coat in model.coats for paint in coat.paints for number in _plain_color(paint)]


def _plain_color(paint: Any) -> Array:
    """The same in a render as in the viewport, whatever their subdivisions."""
    return meshes.paints.colors(paint, lambda name: np.linspace(0.1, 0.9, 12, dtype=np.float32).reshape(4, 3)).ravel()

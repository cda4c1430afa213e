"""An object as a shape: spread as its snapshot stands, and followed as it moves and deforms."""

import math
import zlib
from collections.abc import Hashable, Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ...arrays import Array
from ...core.errors import HaloError
from ...pictures.cells import DARK
from ...shapes.shape import Shape
from ..sources import meshes
from . import snapshots
from .snapshots import Pose

PROBES = 64  # triangles that tell whether the model has colours, and whether they have changed
TURN = math.radians(20)  # turned further than this by hand, it is matched anew


class FollowedModel:
    def __init__(self, model: Object) -> None:
        self.model, self.name = model, f"The shape {model.name!r}"
        self.shape: Shape | None = None
        self.digest: list[float] = []
        self._inputs: Hashable = None  # of the shape
        self._size = 1.0  # of the object's scale, at rest
        self._parts: set[int] = set()  # by session_uid, as last noticed
        self._is_touched = self._is_reshaped = False  # by an edit, since it was last followed
        self._paintings = 0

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
        return is_touched or is_painted

    def _in_effect_space(self, world: Array, evaluated: Object) -> Array:
        matrix = np.array(evaluated.matrix_world.inverted_safe(), np.float32)
        return np.einsum("pj,ij->pi", world, matrix[:3, :3]) + matrix[:3, 3]

    def _matrix(self, evaluated: Object, depsgraph: Depsgraph) -> Any:
        return evaluated.matrix_world.inverted_safe() @ self.model.evaluated_get(depsgraph).matrix_world

    def pose(self, obj: Object, depsgraph: Depsgraph) -> Pose:
        found, evaluated = meshes.read(self.model, depsgraph), obj.evaluated_get(depsgraph)
        self._refuse_empty(found.points)
        return Pose(self._in_effect_space(found.points, evaluated), found.triangles, self._matrix(evaluated, depsgraph))

    def _refuse_empty(self, points: Array) -> None:
        if not len(points):
            raise HaloError(f"{self.name} is empty: neither it nor a child of it has a mesh, a curve or a text.")
        if not np.isfinite(points).all():
            raise HaloError(f"{self.name} has a vertex whose position is not a number.")

    def follow(self, obj: Object, depsgraph: Depsgraph, frame: float, lights_dark: bool) -> bool:
        """Colours are those at `frame`. Returns whether the shape has moved."""
        evaluated, world = obj.evaluated_get(depsgraph), meshes.points(self.model, depsgraph)
        self._refuse_empty(world)
        points, matrix = self._in_effect_space(world, evaluated), self._matrix(evaluated, depsgraph)
        snapshot = snapshots.of(obj, self.model)
        if self._is_touched and depsgraph.mode == "VIEWPORT" and not obj.library and self.model.mode == "OBJECT":
            kept = snapshots.pose_in(snapshot, len(points))
            if kept is None or self._is_reshaped or _angle(kept.matrix, matrix) > TURN:
                snapshot = snapshots.take(obj, self.model, self.pose(obj, depsgraph))
            self._is_touched = self._is_reshaped = False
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


def _scale(matrix: Any) -> float:
    return float(np.sqrt(np.square(np.array(matrix)[:3, :3]).sum() / 3))


def _angle(one: Any, other: Any) -> float:
    return 2 * math.acos(min(abs(one.to_quaternion().dot(other.to_quaternion())), 1))


def _colors(model: meshes.Model, lights_dark: bool) -> list[float]:
    """Numbers that change when its materials do. None if it has no colours, or none that added light would show."""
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

"""The pose in which a model was chosen. Particles are spread and matched for it, so no frame depends on the playhead.

A snapshot is kept in the properties of an empty node group. In the effect's own, Blender would copy it at every frame,
and a mesh would get an object of its own when the effect is appended.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import NodeTree, Object
from mathutils import Matrix

from ...arrays import Array
from ..datablocks import retire
from ..nodes.shading import PREFIX
from ..sources.source import weighed

KEY = PREFIX + "snapshot_"
# A property that the viewport reads, and the one that a render reads in its place.
_FOR_RENDER = (("show_viewport", "show_render"), ("levels", "render_levels"), ("steps", "render_steps"))


class Pose(NamedTuple):
    points: Array  # in the effect's space
    triangles: Array
    matrix: Matrix  # of the model's object, in that space


def _all(obj: Object) -> dict[str, Any]:
    return {key: snapshot for key, snapshot in obj.items() if key.startswith(KEY)}


def of(obj: Object, model: Object) -> NodeTree | None:
    return next((snapshot for snapshot in _all(obj).values() if snapshot and snapshot.get("model") == model), None)


def take(obj: Object, model: Object, pose: Pose) -> NodeTree:
    """In place of any earlier one, which a duplicate of the effect may still be using."""
    _drop(obj, [key for key, snapshot in _all(obj).items() if snapshot and snapshot.get("model") == model])
    snapshot = bpy.data.node_groups.new(f".{model.name} Snapshot", "GeometryNodeTree")
    snapshot["model"], snapshot["digest"] = model, weighed(pose.points)
    add(snapshot, pose)
    obj[next(key for number in range(len(_all(obj)) + 1) if (key := f"{KEY}{number}") not in obj)] = snapshot
    return snapshot


def add(snapshot: NodeTree, pose: Pose) -> None:
    """A model can have other vertices in a render than in the viewport, so poses are kept by their number."""
    if (key := str(len(pose.points))) in snapshot:
        return
    snapshot[key] = {
        "points": pose.points.astype(np.float32).ravel(),
        "triangles": pose.triangles.astype(np.int32).ravel(),
        "matrix": np.array(pose.matrix).ravel().tolist(),
    }


def pose_in(snapshot: NodeTree | None, vertices: int) -> Pose | None:
    kept: Any = snapshot.get(str(vertices)) if snapshot else None
    if kept is None:
        return None
    points, triangles = (
        np.array(kept[name], kind).reshape(-1, 3) for name, kind in (("points", np.float32), ("triangles", np.int32))
    )
    return Pose(points, triangles, Matrix(np.reshape(kept["matrix"], (4, 4)).tolist()))


def keep_only(obj: Object, models: list[Object]) -> None:
    _drop(obj, [key for key, snapshot in _all(obj).items() if not snapshot or snapshot.get("model") not in models])


def _drop(obj: Object, keys: list[str]) -> None:
    for key in keys:
        retire(obj.pop(key), obj)
        obj.update_tag(refresh={"OBJECT"})  # its evaluated copy still points at the old one


def render_differences(parts: Iterable[Object]) -> list[tuple[Any, str, Any]]:
    """Each property that a render takes another value for, and that value."""
    found = []
    for part in parts:
        pairs: list[Any] = [
            (each, *names) for each in part.modifiers for names in _FOR_RENDER if hasattr(each, names[1])
        ]
        if getattr(part.data, "render_resolution_u", 0):
            pairs.append((part.data, "resolution_u", "render_resolution_u"))
        found += [
            (owner, name, value)
            for owner, name, other in pairs
            if (value := getattr(owner, other)) != getattr(owner, name)
        ]
    return found


@contextmanager
def as_rendered(differences: list[tuple[Any, str, Any]]) -> Iterator[None]:
    before = [(owner, name, getattr(owner, name)) for owner, name, _ in differences]
    try:
        for owner, name, value in differences:
            setattr(owner, name, value)
        yield
    finally:
        for owner, name, value in before:
            setattr(owner, name, value)

"""A model at other frames than the present one. It has the viewport's vertices there, even in a render."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object
from mathutils.kdtree import KDTree

from ...arrays import Array
from ...core.errors import HaloError
from ...kernels.spaces import Transform
from ...timeline.moment import Moment
from ...timeline.path import inverse, looping, scale_of
from ...timeline.poses import Poses
from .. import animation
from ..animation import elsewhere, stillness
from ..animation.movers import Movers
from ..nodes import modifiers
from ..sources import meshes
from ..surroundings import lost
from . import dependencies

NO_SIZE = 1e-6  # of an object's scale
_AROUND = [way * 4**power for way in (1, -1) for power in range(1, 6)]  # frames, at which a model may have a size


class Past:
    """Of one of an effect's models. Nothing is read until it is asked for."""

    def __init__(self, model: Object) -> None:
        self._model = model
        self._movers: Movers | None = None
        self._edits = 0  # some of which its movers do not show, such as how its nodes are wired
        self._kept: tuple[object, Poses, bool] | None = None  # inputs, poses, and whether they differ

    def notice(self, changed: Mapping[int, Any], is_edited: bool) -> bool:
        self._edits += is_edited
        return is_edited or bool(self._movers and not self._movers.blocks.isdisjoint(changed))

    def doubt(self) -> bool:
        """Check it again when it is next asked for. Returns whether it was in use."""
        was_used, self._movers = self._movers is not None, None
        return was_used

    def poses(self, obj: Object, moment: Moment) -> tuple[Poses, bool]:
        """And whether the model ever moves. Raises if that cannot be known."""
        model, fps = self._model, moment.fps
        self._movers = self._movers or Movers(shaped=meshes.parts(model))
        if self._movers.obstacle:
            raise lost(self._movers.obstacle)
        inputs = self._movers.facts, self._edits, moment.start, fps, moment.loop
        if self._kept is None or self._kept[0] != inputs:
            with _visiting(obj, fps) as visit:
                first, moves = meshes.points(model, visit(moment.start)).T.copy(), _moves(model)
            sample = partial(_sampled, obj, model, first.shape, fps) if moves else partial(_held, first)
            self._kept = inputs, Poses(looping(sample, moment.start, moment.loop * fps)), moves
        return self._kept[1:]


class Rewinding:
    """Takes a model's present pose to other moments, for trails and velocities. Both are in the effect's space."""

    def __init__(self, poses: Poses, now: Moment, pose: Array) -> None:
        self._poses, self._now, self._pose = poses, now, pose

    @cached_property
    def _world(self) -> Array:
        return Transform(self._now.matrix)(self._pose, np.empty_like(self._pose))

    @cached_property
    def _known(self) -> Array:
        return self._poses.at(self._now.frame)

    @cached_property
    def _nearest(self) -> Array:
        tree = KDTree(self._known.shape[1])
        for number, place in enumerate(self._known.T.tolist()):
            tree.insert(place, number)
        tree.balance()
        return np.array([tree.find(place)[1] for place in self._world.T.tolist()])

    def __call__(self, then: Moment) -> Array:
        if then.frame == self._now.frame:
            return self._pose
        try:
            shift = self._poses.at(then.frame) - self._known
        except HaloError:
            if then.values.trail_steps:
                raise
            return self._pose  # a velocity is not worth stopping an export for
        shift = shift if shift.shape == self._pose.shape else self._for_other_vertices(shift)
        return Transform(inverse(then.matrix))(self._world + shift, np.empty_like(self._pose))

    def _for_other_vertices(self, shift: Array) -> Array:
        """A render's vertices take the whole model's motion exactly, and what is left from their nearest neighbour."""
        middle = self._known.mean(axis=1, keepdims=True)
        known, wanted = (np.vstack([rows - middle, np.ones(rows.shape[1])]) for rows in (self._known, self._world))
        whole = np.linalg.lstsq(known.T, shift.T, rcond=1e-5)[0].T
        return whole @ wanted + (shift - whole @ known)[:, self._nearest]


def has_size(model: Object, depsgraph: Depsgraph) -> bool:
    return _size(model, depsgraph) > NO_SIZE


def _size(model: Object, depsgraph: Depsgraph) -> float:
    return float(scale_of(np.array(model.evaluated_get(depsgraph).matrix_world)))


@contextmanager
def with_size(obj: Object, model: Object, fps: float, frame: float) -> Iterator[Depsgraph]:
    """At this frame, or if the model is scaled to nothing there, at one where it has grown."""
    with _visiting(obj, fps) as visit:
        if not has_size(model, depsgraph := visit(frame)):
            depsgraph = visit(frame + max(_AROUND, key=lambda step: _size(model, visit(frame + step))))
        if not has_size(model, depsgraph):
            raise HaloError(f"The shape {model.name!r} has a scale of 0.")
        yield depsgraph


@contextmanager
def _visiting(obj: Object, fps: float) -> Iterator[Callable[[float], Depsgraph]]:
    with elsewhere.visiting(fps) as (probe, visit):
        modifiers.add_group(probe, modifiers.find(obj, dependencies.MARK).node_group)  # pyright: ignore
        yield visit


def _moves(model: Object) -> bool:
    with suppress(animation.Unfollowable):
        parts = meshes.parts(model)
        return any(part.is_instancer or not stillness.is_still(part, animation.follower(part)) for part in parts)
    return True


def _held(pose: Array, frames: Array) -> Array:
    return np.broadcast_to(pose, (len(frames), *pose.shape))


def _sampled(obj: Object, model: Object, size: tuple[int, ...], fps: float, frames: Array) -> Array:
    with _visiting(obj, fps) as visit:
        poses = [meshes.points(model, visit(frame)).T for frame in frames.tolist()]
    if any(pose.shape != size for pose in poses):
        raise lost(f"the number of vertices of {model.name!r} changes. Choose a shape that keeps them")
    return np.array(poses, order="C")

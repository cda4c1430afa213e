"""An object's place in the world at any frame, without moving the scene.

Keys and plain parents are worked out here. Anything else, Blender works out for us in a scene of our own.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...arrays import Array
from ...timeline.history import Track
from ...timeline.path import Path
from . import follower, stillness, transforms
from .movers import Movers
from .readings import Unfollowable, moves

_HANDLERS = ("frame_change_pre", "frame_change_post", "depsgraph_update_pre", "depsgraph_update_post")


def of(obj: Object, scene: Scene, blocks: set[int]) -> Path:
    """Adds what it depends on to `blocks`, by session_uid. Raises Unfollowable if the past cannot be known."""
    movers = Movers(obj)
    blocks |= movers.blocks
    with suppress(Unfollowable):
        if placement := transforms.placement(obj, follower(obj)):
            return Path(partial(_from_keys, placement), placement.stamp, any(map(moves, placement.parts)))
    if movers.obstacle:
        raise Unfollowable(movers.obstacle)
    is_still = False
    with suppress(Unfollowable):
        is_still = stillness.stays_put(obj, follower(obj))
    pace = scene.render.fps, scene.render.fps_base
    return Path(partial(_from_blender, obj, pace), repr((movers.facts, pace)), not is_still)


def _from_keys(placement: transforms.Placement, frames: Array) -> Array:
    parts = placement.parts
    values = [0.0 if isinstance(part, Track) else part for part in parts]
    tracks, matrices = [(at, part) for at, part in enumerate(parts) if isinstance(part, Track)], []
    for frame in frames.tolist():
        then = values.copy()
        for at, track in tracks:
            then[at] = track.at(frame)
        if then != values or not matrices:
            matrices.append([row[:] for row in placement.matrix(then)][:3])
        else:
            matrices.append(matrices[-1])
        values = then
    return np.array(matrices)


def _from_blender(obj: Object, pace: tuple[int, float], frames: Array) -> Array:
    """The scene holds only an empty that copies the object, so Blender evaluates no more than what moves it."""
    scene: Any = bpy.data.scenes.new(".Halo FX Path")
    probe: Any = bpy.data.objects.new(scene.name, None)
    try:
        probe.constraints.new("COPY_TRANSFORMS").target = obj
        scene.collection.objects.link(probe)
        scene.render.fps, scene.render.fps_base = pace
        matrices = []
        with _unheard():
            for whole, part in (divmod(frame, 1) for frame in frames.tolist()):
                scene.frame_set(int(whole), subframe=part)
                matrices.append([row[:] for row in probe.evaluated_get(scene.view_layers[0].depsgraph).matrix_world])
        return np.array(matrices)[:, :3]
    finally:
        bpy.data.batch_remove([scene, probe])


@contextmanager
def _unheard() -> Iterator[None]:
    """No handler, ours or another add-on's, may take our scene's frames for the user's."""
    lists = [getattr(bpy.app.handlers, name) for name in _HANDLERS]
    kept = [each[:] for each in lists]
    for each in lists:
        each.clear()
    try:
        yield
    finally:
        for each, handlers in zip(lists, kept, strict=True):
            each[:] = handlers

"""An object's place in the world at any frame, without moving the scene.

Keys and plain parents are worked out here. Anything else, Blender works out for us in a scene of our own.
"""

from contextlib import suppress
from functools import partial

import numpy as np
from bpy.types import Object

from ...arrays import Array
from ...timeline.history import Track
from ...timeline.path import Path
from . import elsewhere, follower, stillness, transforms
from .movers import Movers
from .readings import Unfollowable, moves


def of(obj: Object, fps: float, blocks: set[int]) -> Path:
    """Adds what it depends on to `blocks`, by session_uid. Raises Unfollowable if the past cannot be known."""
    movers = Movers([obj])
    blocks |= movers.blocks
    with suppress(Unfollowable):
        if placement := transforms.placement(obj, follower(obj)):
            return Path(partial(_from_keys, placement), placement.stamp, any(map(moves, placement.parts)))
    if movers.obstacle:
        raise Unfollowable(movers.obstacle)
    is_still = False
    with suppress(Unfollowable):
        is_still = stillness.stays_put(obj, follower(obj))
    return Path(partial(elsewhere.matrices, obj, fps), repr((movers.facts, round(fps, 4))), not is_still)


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

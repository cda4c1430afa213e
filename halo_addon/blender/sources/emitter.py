"""Supplies an emitter: the number of its points, which depends on its keys, its shape, and that shape's past."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ...arrays import Array
from ...kernels.emitter import schedule
from ...kernels.emitter.stream import Supply
from ...shapes.shape import Shape
from ...timeline.moment import Moment
from ...timeline.path import looping
from ...timeline.poses import Poses
from .. import animation
from ..animation import elsewhere, stillness
from ..animation.movers import Movers
from ..nodes import modifiers
from ..shapes import dependencies
from ..shapes.source import ShapeSource, models_of
from ..surroundings import lost
from . import meshes

_READ = (*schedule.PLANNED, "life_spread", "sparks", "spark_life", "trail_steps", "trail_time", "prewarm", "loop")


class EmitterSource(ShapeSource):
    def __init__(self) -> None:
        super().__init__()
        self._planned: tuple[Hashable, schedule.Plan] | None = None
        self._movers: Movers | None = None  # of its model
        self._edits = 0  # of its model, some of which no description shows
        self._followed: tuple[object, Shape, Poses] | None = None
        self._supply: Supply | None = None

    def inspect(self, obj: Object, evaluated: Object, scene: Scene) -> None:
        super().inspect(obj, evaluated, scene)
        self._movers = Movers(shaped=parts) if (parts := self.upstream(obj)) else None

    def notice(self, obj: Object, changed: Mapping[int, Any]) -> bool:
        is_edited = super().notice(obj, changed)
        self._edits += is_edited
        return is_edited or bool(self._movers and not self._movers.blocks.isdisjoint(changed))

    def read(self, obj: Object, moment: Moment) -> Supply:
        shape, past = self.chosen(obj, moment).own, None
        if shape and shape.is_model and moment.values.stay_behind:
            shape, past = self._in_the_world(obj, shape, moment)
        elif shape and not shape.is_model and shape.rest.shape[1] == 1:
            shape = None
        supply = Supply(self._plan(moment), shape, past)
        self._supply = self._supply if self._supply and self._supply == supply else supply
        return self._supply

    def _plan(self, moment: Moment) -> schedule.Plan:
        inputs = moment.stamp(_READ), schedule.span(moment)
        if self._planned is None or self._planned[0] != inputs:
            self._planned = inputs, schedule.plan(moment)
        return self._planned[1]

    def _in_the_world(self, obj: Object, present: Shape, moment: Moment) -> tuple[Shape, Poses]:
        """The model as it is at the start, and its past. Both have the viewport's vertices, even in a render."""
        assert self._movers is not None
        if self._movers.obstacle:
            raise lost(self._movers.obstacle)
        inputs = present, self._movers.facts, self._edits, moment.start, moment.fps, moment.loop
        if self._followed is None or self._followed[0] != inputs:
            (model,), has_colors = models_of(obj), present.spread(1, "AUTO", 0).color is not None
            with _visiting(obj, moment.fps) as visit:
                found = meshes.read(model, visit(moment.start), moment.start)
            shape = Shape(present.name, *found[:3], found.colors if has_colors else None)
            shape.is_model = True
            sample = partial(_poses, obj, model, shape, moment.fps) if _moves(model) else partial(_held, shape)
            self._followed = inputs, shape, Poses(looping(sample, moment.start, moment.loop * moment.fps))
        return self._followed[1:]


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


def _held(shape: Shape, frames: Array) -> Array:
    return np.broadcast_to(shape.rest, (len(frames), *shape.rest.shape))


def _poses(obj: Object, model: Object, shape: Shape, fps: float, frames: Array) -> Array:
    with _visiting(obj, fps) as visit:
        poses = [meshes.points(model, visit(frame)).T for frame in frames.tolist()]
    if any(pose.shape != shape.rest.shape for pose in poses):
        raise lost(f"the number of vertices of {model.name!r} changes. Choose a shape that keeps them")
    return np.array(poses, order="C")

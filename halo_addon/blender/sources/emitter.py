"""Supplies an emitter: the number of its points, which depends on its keys, its shape, and that shape's past."""

from collections.abc import Hashable

from bpy.types import Object

from ...kernels.emitter import schedule
from ...kernels.emitter.stream import Supply
from ...shapes.shape import Shape
from ...timeline.moment import Moment
from ...timeline.poses import Poses
from ..shapes.past import with_size
from ..shapes.source import ShapeSource
from . import meshes

_READ = (*schedule.PLANNED, "life_spread", "sparks", "spark_life", "trail_steps", "trail_time", "prewarm", "loop")


class EmitterSource(ShapeSource):
    def __init__(self) -> None:
        super().__init__()
        self._planned: tuple[Hashable, schedule.Plan] | None = None
        self._followed: tuple[object, Shape] | None = None
        self._supply: Supply | None = None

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
        (followed,) = self._models.values()
        poses, _ = followed.past.poses(obj, moment)
        if self._followed is None or self._followed[0] != (present, poses):
            with with_size(obj, followed.model, moment.fps, moment.start) as depsgraph:
                found = meshes.read(followed.model, depsgraph, moment.start)
            has_colors = present.spread(1, "AUTO", 0).color is not None
            shape = Shape(present.name, *found[:3], found.colors if has_colors else None)
            shape.is_model = True
            self._followed = (present, poses), shape
        return self._followed[1], poses

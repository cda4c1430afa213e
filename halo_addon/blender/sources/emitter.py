"""Plans how many points an emitter needs, which depends on its keys."""

from collections.abc import Hashable

from bpy.types import Object

from ...kernels.emitter import schedule
from ...kernels.emitter.stream import Supply
from ...timeline.moment import Moment
from .source import Source

_READ = (*schedule.PLANNED, "life_spread", "sparks", "spark_life", "trail_steps", "trail_time", "prewarm", "loop")


class EmitterSource(Source):
    def __init__(self) -> None:
        super().__init__()
        self._planned: tuple[Hashable, schedule.Plan] | None = None

    def stamp(self, obj: Object, moment: Moment) -> Hashable:
        steady = (getattr(moment.values, name) for name in _READ if name not in moment.history.tracks)
        inputs = *steady, moment.history, moment.start, moment.fps, schedule.span(moment)
        if self._planned is None or self._planned[0] != inputs:
            self._planned = inputs, schedule.plan(moment)
        return self._planned[1]

    def load(self, obj: Object, moment: Moment) -> Supply:
        return Supply(schedule.plan(moment))

"""Tells a real firework's kernel what to hold."""

from collections.abc import Hashable

from bpy.types import Object

from ...effects.pyro.plan import is_real, plan_of
from ...effects.pyro.vocabulary import FROM_THE_GROUND
from ...kernels.pyro.kernel import Stage
from ...timeline.moment import Moment
from .. import compat
from ..sources.source import Source


class RealSource(Source):
    keeps_every_point = False  # as for an export

    def stamp(self, obj: Object, moment: Moment) -> Hashable:
        if not is_real(moment.values):
            return ()
        plan = plan_of(moment.values)
        # By whole frames, so that the count holds while the shutter is open.
        frames = round(moment.frame) - moment.start
        if self.keeps_every_point:
            return Stage(plan)
        if plan.smoke_time and frames - 1 > plan.burning[1] * moment.fps:
            return Stage(plan, climb=False, burst=False)
        has_mine = any(layer.pattern in FROM_THE_GROUND for layer in plan.design.layers)
        is_climbing = frames < -2 and plan.design.tail and not has_mine
        # Where a point cloud cannot be resized, replacing it at the burst costs more than holding the sparks early.
        return Stage(plan, burst=not (is_climbing and compat.RESIZES_POINT_CLOUDS))

    def load(self, obj: Object, moment: Moment) -> Hashable:
        return self.stamp(obj, moment)

"""Tells a real firework's kernel what to hold."""

from collections.abc import Hashable

from bpy.types import Object

from ...effects.pyro.plan import is_real, plan_of
from ...kernels.pyro.kernel import Stage
from ...timeline.moment import Moment
from ..sources.source import Source


class RealSource(Source):
    keeps_every_point = False  # for an export, and a bake that cannot change its count

    def stamp(self, obj: Object, moment: Moment) -> Hashable:
        if not is_real(moment.values):
            return ()
        plan = plan_of(moment.values)
        # By whole frames, so that the count holds while the shutter is open.
        is_out = (round(moment.frame) - 1 - moment.start) / moment.fps > plan.burning[1]
        return Stage(plan, self.keeps_every_point or not (is_out and plan.smoke_time))

    def load(self, obj: Object, moment: Moment) -> Hashable:
        return self.stamp(obj, moment)

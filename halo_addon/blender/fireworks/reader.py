"""Adds to a moment what a real firework needs for the wind, its colours and its smoke."""

from bpy.types import Depsgraph, Object
from mathutils import Matrix

from ...effects.pyro.plan import is_real
from ...kernels.pyro.kernel import air_of
from ...kernels.pyro.smoke import Air
from ...timeline.moment import Moment
from .. import working_space
from ..moments import MomentReader
from . import sky


class FireworkReader(MomentReader):
    _to_scene: tuple[tuple[float, ...], ...] | None = None

    def at(self, evaluated: Object, depsgraph: Depsgraph, frame: float, fps: float, is_edited: bool) -> Moment:
        moment = self.unlit_at(evaluated, depsgraph, frame, fps, is_edited)
        if (air := air_of(moment)) and moment.values.smoke:
            sky.look(depsgraph)
            moment = self.last = moment._replace(air=air._replace(glows=sky.Sky.glows))
        return moment

    def unlit_at(self, evaluated: Object, depsgraph: Depsgraph, frame: float, fps: float, is_edited: bool) -> Moment:
        """Without the light of the bursts, which is worked out from such moments."""
        moment = super().at(evaluated, depsgraph, frame, fps, is_edited)
        if is_real(moment.values):
            if is_edited:
                self._to_scene = _rows(space) if (space := working_space.from_rec709()) else None
            air = Air(_rows(evaluated.matrix_world), self._to_scene)
            moment = self.last = moment._replace(air=air)
        return moment


def _rows(matrix: Matrix) -> tuple[tuple[float, ...], ...]:
    return tuple(row[:] for row in matrix)

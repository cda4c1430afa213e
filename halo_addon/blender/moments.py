"""Reads an object's settings, keys and surroundings into a `Moment`."""

import math
from typing import cast

from bpy.types import Depsgraph, Object, Scene
from mathutils import Vector

from ..core.effect import Effect, Values
from ..effects import features
from ..effects.emitter import EMITS
from ..timeline.history import History
from ..timeline.moment import Moment
from . import animation, properties
from .context import current_context, fps_of
from .surroundings import Surroundings

TOLERANCE = 1e-3


class MomentReader:
    def __init__(self, obj: Object, effect: Effect) -> None:
        self._obj, self._effect = obj, effect
        self.read = properties.reader(effect)
        self.values: Values = self.read(obj)  # as last read
        self.last = Moment.of(effect, self.values, math.nan, 1, History({}))  # the moment of the last update
        self.needs_velocities = False  # whatever the settings say, as for an export
        self.surroundings = Surroundings(obj, effect)
        self._tracks, self._history = animation.TrackReader(effect), History({})
        self._read_keyed, self._keyed = animation.reader_of_keyed(obj, effect), object()

    @property
    def faces_camera(self) -> bool:
        return self._effect.can(features.FACE_CAMERA) and self.values.face_camera

    @property
    def falls_in_world(self) -> bool:
        return self._effect.can(features.WORLD_GRAVITY) and self.values.world_gravity

    def now(self) -> Moment:
        """For callers outside the handlers. It knows nothing of the camera."""
        scene = current_context().scene
        self._read_all(self._obj)
        self.surroundings.read(scene, self.values, self._looks_back())
        moment = Moment.of(self._effect, self.values, scene.frame_current_final, fps_of(scene), self._history)
        return self._in_world(moment, self._obj)

    def at(self, evaluated: Object, depsgraph: Depsgraph, frame: float, fps: float, is_edited: bool) -> Moment:
        """Unless something was edited, only the settings with keys can have changed."""
        animated = self._obj.animation_data
        if is_edited or (animated and animated.drivers):
            self._read_all(evaluated)
        elif animated and (keyed := self._read_keyed(evaluated)) != self._keyed:
            self.values, self._keyed = self.read(evaluated), keyed
        if is_edited:
            self.surroundings.read(cast(Scene, depsgraph.scene), self.values, self._looks_back())
        moment = self._in_world(Moment.of(self._effect, self.values, frame, fps, self._history), evaluated)
        if self.faces_camera and (camera := depsgraph.scene_eval and depsgraph.scene_eval.camera):
            eye = evaluated.matrix_world.inverted_safe() @ camera.matrix_world
            moment = moment._replace(eye=tuple(row[:] for row in eye))
        if self.falls_in_world:
            down = evaluated.matrix_world.to_3x3().inverted_safe() @ Vector((0, 0, -1))
            moment = moment._replace(down=down.normalized()[:])
        self.last = moment
        return moment

    def _in_world(self, moment: Moment, obj: Object) -> Moment:
        path, fields = world = self.surroundings.world
        if not (path or fields or self._effect.can(EMITS)):
            return moment
        placed = None if path and not path.moves else tuple(row[:] for row in obj.matrix_world)
        return moment._replace(world=world, placed=placed)

    def _looks_back(self) -> bool:
        """Births, trails and velocities are drawn from other instants than this one."""
        effect, values = self._effect, self.values
        has_velocities = self.needs_velocities or (effect.can(features.PARTICLES) and values.extra_attributes)
        return has_velocities or effect.can(EMITS) or (effect.can(features.TRAILS) and values.trail_steps > 0)

    def _read_all(self, obj: Object) -> None:
        self.values = self.read(obj)
        self._history = self._history.updated(self._tracks.read(self._obj, self._looks_back()))
        self._read_keyed, self._keyed = animation.reader_of_keyed(self._obj, self._effect), object()

    def check(self, moment: Moment) -> None:
        """Blender has just worked out this frame's values. If our tracks differ here, their past is wrong too."""
        self.surroundings.check(moment)
        animated = self._obj.animation_data
        for name, track in (
            moment.history.tracks.items() if animated and (animated.drivers or animated.nla_tracks) else ()
        ):
            ours, blenders = track.at(moment.frame), getattr(moment.values, name)
            if not math.isclose(ours, blenders, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
                raise animation.unfollowable(name, "Halo FX cannot follow the way in which it is animated")

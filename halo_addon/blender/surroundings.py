"""Reads an effect's own path and its force fields into a `World`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ..core.effect import Effect, Values
from ..core.errors import HaloError
from ..effects import features
from ..effects.emitter import EMITS
from ..timeline.history import STEPS
from ..timeline.moment import Moment
from ..timeline.path import Path
from ..timeline.world import NUMBERS, Field, Switches, World
from . import animation, field_lists, properties
from .animation import paths
from .context import fps_of
from .shapes.store import models_of

TOLERANCE = 2e-3


class Surroundings:
    """Keeps each path that has not changed, and with it all that was worked out from it."""

    def __init__(self, obj: Object, effect: Effect) -> None:
        self._obj, self._effect = obj, effect
        self.world = World()
        self.blocks: set[int] = set()  # by session_uid: an edit to one of these may change the world
        self._paths: dict[int, Path] = {}  # by session_uid

    def leaves_particles(self, values: Values) -> bool:
        effect = self._effect
        return effect.can(features.TRAILS) and values.stay_behind and (effect.can(EMITS) or values.trail_steps > 0)

    def read(self, scene: Scene, values: Values, looks_back: bool) -> None:
        if not self._effect.can(features.PARTICLES):
            return
        self.blocks, lap = set(), values.loop * fps_of(scene) if self._effect.can(features.LOOP) else 0
        known, self._paths = self._paths, {}

        def path_of(obj: Object) -> Path:
            path = paths.of(obj, fps_of(scene), self.blocks).looped(getattr(values, self._effect.cue), lap)
            path = self._paths[obj.session_uid] = known.get(obj.session_uid, path).updated(path)
            return path

        path, fields = None, tuple(self._field(obj, path_of) for obj in self._listed(scene))
        follows_models = looks_back and models_of(self._obj) and values.stay_behind
        if self.leaves_particles(values) or (fields and looks_back) or follows_models:
            try:
                path = path_of(self._obj)
            except animation.Unfollowable as reason:
                if self.leaves_particles(values):
                    raise lost(str(reason)) from None
        self.world = World(path, fields)

    def _listed(self, scene: Scene) -> list[Object]:
        if (listed := properties.settings_of(self._obj).fields) is None:
            return []
        # Any of its objects may become a field, and deleting one changes only the collection that it was in.
        objects = [obj for obj in listed.all_objects if obj]
        homes = [each for obj in objects if field_lists.is_field(obj) for each in obj.users_collection]
        self.blocks |= {each.session_uid for each in (scene, listed, *listed.children_recursive, *objects, *homes)}
        return field_lists.members(listed)

    def _field(self, obj: Any, path_of: Callable[[Object], Path]) -> Field:
        field_lists.check(obj)
        try:
            if keyed := [name for name in Switches._fields if animation.is_animated(obj, f"field.{name}")]:
                raise animation.Unfollowable(f"its '{keyed[0]}' is animated. Key its Strength instead")
            numbers = {name: animation.reading(obj, f"field.{name}") for name in NUMBERS}
            field = Field(Switches(*(getattr(obj.field, name) for name in Switches._fields)), numbers, path_of(obj))
        except animation.Unfollowable as reason:
            raise HaloError(f"The field {obj.name!r} must be known at every frame, but {reason}.") from None
        if obj.animation_data and obj.animation_data.action:
            self.blocks.add(obj.animation_data.action.session_uid)
        return field

    def check(self, moment: Moment) -> None:
        """Blender has just placed the object. If our path differs here, its past is wrong too."""
        path = moment.world.path
        is_sampled = moment.frame * STEPS % 1 == 0 and not (moment.loop and moment.frame < moment.start)
        if path and path.moves and is_sampled:
            ours = path.at(moment.frame)
            if not np.allclose(ours, moment.matrix, rtol=TOLERANCE, atol=TOLERANCE * np.abs(ours[:3, :3]).max()):
                raise lost("Halo FX cannot follow the way in which it is moved. Use Object > Animation > Bake Action")


def lost(reason: str) -> HaloError:
    return HaloError(f"Its place must be known at every frame, but {reason}, or turn off 'stay_behind'.")

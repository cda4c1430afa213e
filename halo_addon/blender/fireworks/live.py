"""A firework in an object. Besides its own points, it has a share in the sky's light."""

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import ID, Depsgraph, Object, Scene

from ...core.effect import ParticleEffect
from ...core.errors import HaloError
from ...effects import presets
from ...effects.pyro.plan import is_real
from ...looks.shading import Uniforms
from ...timeline.moment import Moment
from .. import properties
from ..context import exists
from ..delivery.bake_record import Inputs
from ..guards.housekeeping import TRIAL
from ..nodes import display, shading
from ..particles.live import LiveParticles
from . import lamps, own_lamp, sky
from .light import Light, in_world
from .neighbours import Neighbour, Neighbours
from .reader import FireworkReader
from .sky import Burst, Sky
from .source import RealSource


class LiveFirework(LiveParticles, sky.Firework):
    _neighbours: tuple[int, Neighbours] | None = None  # shared by all, with the `Sky.edits` that it was made at

    def __init__(self, obj: Object, effect: ParticleEffect) -> None:
        super().__init__(obj, effect)
        self.reader = self._reader = FireworkReader(obj, effect)
        self._light, self._edits_seen = Light(obj, effect, self.source, self.reader.read), Sky.edits
        Sky.fireworks[obj.session_uid] = self
        Sky.edits += 1

    @classmethod
    def new_object(cls, preset: presets.Preset, given: Mapping[str, object], settings: dict[str, Any]) -> Object:
        obj = super().new_object(preset, given, settings)
        if "description" in given:
            obj.name = " ".join(settings["description"].split())
        return obj

    def mark_edited(self) -> None:
        super().mark_edited()
        self._light.forget()
        Sky.edits += 1

    def on_blocks_changed(self, changed: Mapping[int, Any]) -> None:
        super().on_blocks_changed(changed)
        if self._due_during is None and (own := shading.material_of(self.obj)) and own.session_uid in changed:
            self._light.forget()

    def detach(self) -> list[ID]:
        blocks = [*lamps.blocks_of(own_lamp.of(self.obj)), *super().detach()]
        self._leave_sky()
        return blocks if Sky.fireworks else [*blocks, *lamps.give_up()]

    def end_if_applied(self) -> bool:
        if has_ended := super().end_if_applied():
            self._keep_own_lamp(False)
            self._leave_sky()
        return has_ended

    def _leave_sky(self) -> None:
        Sky.fireworks.pop(self.obj.session_uid, None)
        Sky.edits += 1

    # Its light.

    def needs_lamp(self) -> bool:
        """A shell that is only being tried out with the pointer borrows that of its original."""
        obj = self.obj
        return exists(obj) and bool(properties.settings_of(obj).light) and not (self.is_baked or TRIAL in obj)

    def burst(self, depsgraph: Depsgraph, frame: float, fps: float) -> Burst | None:
        obj, light = self.obj, self._light
        first, last = light.frames or (light.burning(fps) if exists(obj) else (0, 0))
        preview = self.preview if self.preview and depsgraph.mode == "VIEWPORT" and not self.is_baked else None
        if not (first < frame + (preview.lead if preview else 0) < last and exists(obj)):
            return light.rest()
        evaluated = obj.evaluated_get(depsgraph)
        if not evaluated.is_evaluated or (evaluated.hide_render and not preview):
            return None
        try:
            moment = self._reader.unlit_at(evaluated, depsgraph, frame, fps, self._is_edited)
            glow = light.at(preview.alter(moment) if preview else moment)
        except HaloError:  # which its own update reports
            return None
        is_shown = depsgraph.mode == "RENDER" or obj.visible_get(view_layer=depsgraph.view_layer)
        has_lamp = is_shown and not (self.is_baked or own_lamp.KEPT in obj)
        return glow and Burst(in_world(glow, evaluated.matrix_world), moment.values.light * has_lamp)

    def uniforms(self, moment: Moment) -> Uniforms:
        light = moment.values.light
        return super().uniforms(moment) | (own_lamp.uniforms(self._light.at(moment), light) if light else {})

    def _keep_own_lamp(self, is_wanted: bool) -> None:
        obj = self.obj
        if not obj.is_editable or obj.override_library:
            return
        found = own_lamp.of(obj)
        if is_wanted and not found:
            own_lamp.add(obj)
        elif not is_wanted and own_lamp.KEPT in obj:
            del obj[own_lamp.KEPT]
            Sky.looked = None
            bpy.data.batch_remove(lamps.blocks_of(found))

    # Its own points.

    def is_due(self, frame: float, is_new_frame: bool) -> bool:
        """Any change to another firework may change the light on its smoke."""
        if self._due_during is None and getattr(self.reader.values, "smoke", 0):
            self._is_edited |= self.bake is not None and self._edits_seen != Sky.edits
            return True
        return super().is_due(frame, is_new_frame)

    def update(self, depsgraph: Depsgraph, frame: float, fps: float, is_new_frame: bool) -> None:
        was_edited, was_baked, self._edits_seen = self._is_edited, self.is_baked, Sky.edits
        super().update(depsgraph, frame, fps, is_new_frame)
        if self.is_baked != was_baked:
            Sky.looked = lamps.Pool.fitted = None
        if depsgraph.mode == "VIEWPORT" and (was_edited or self.is_baked != was_baked):
            self._keep_own_lamp(self.is_baked and bool(self.reader.values.light))

    def bake_inputs(self, scene: Scene, moment: Moment) -> Inputs:
        inputs = super().bake_inputs(scene, moment)
        if not (is_real(moment.values) and moment.values.smoke):
            return inputs
        if LiveFirework._neighbours is None or LiveFirework._neighbours[0] != Sky.edits:
            others: list[Any] = [each for each in Sky.fireworks.values() if exists(each.obj)]  # pyright: ignore
            rows = (Neighbour(each.obj, each.reader.read(each.obj), each._light.burning(moment.fps)) for each in others)
            LiveFirework._neighbours = Sky.edits, Neighbours(rows)
        neighbours = LiveFirework._neighbours[1]
        neighbours.during = self.frames_alive(moment) or (0, 0)
        return inputs._replace(source=neighbours)

    def draw(self, moment: Moment, in_viewport: bool) -> display.State:
        self._keep_every_point(bool(self.delivery and self.delivery.attributes))
        self._is_reshaped &= not is_real(moment.values)  # a real one is checked without building its sparks
        return super().draw(moment, in_viewport)

    def whole_data(self, moment: Moment) -> Any:
        self._keep_every_point(True)
        return super().whole_data(moment)

    def _keep_every_point(self, on: bool) -> None:
        if isinstance(self.source, RealSource):
            self.source.keeps_every_point = on

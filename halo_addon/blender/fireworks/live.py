"""A firework in an object. Besides its own points, it has a share in the sky's light."""

import math
from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Depsgraph, Object, Scene
from mathutils import Matrix, Vector

from ...arrays import Array
from ...core.effect import ParticleEffect, load
from ...core.errors import HaloError
from ...effects import presets
from ...effects.pyro.plan import is_real, plan_of
from ...kernels.fireworks.glow import glow_of
from ...kernels.pyro.kernel import Fire, fire_of
from ...kernels.pyro.smoke import Air, Glow
from ...looks.shading import Uniforms
from ...timeline.moment import Moment
from .. import properties
from ..context import exists
from ..delivery.bake_record import Inputs
from ..moments import MomentReader
from ..nodes import display, shading
from ..particles import extras
from ..particles.live import LiveParticles
from . import lamps, own_lamp, sky
from .neighbours import Neighbour, Neighbours
from .sky import Burst, Sky
from .source import RealSource

WHITE = np.ones((3, 2), np.float32)


class _Reader(MomentReader):
    """Adds what a real firework needs for the wind and for its smoke."""

    def at(self, evaluated: Object, depsgraph: Depsgraph, frame: float, fps: float, is_edited: bool) -> Moment:
        moment = self.unlit_at(evaluated, depsgraph, frame, fps, is_edited)
        if isinstance(moment.air, Air) and moment.values.smoke:
            sky.look(depsgraph)
            moment = self.last = moment._replace(air=moment.air._replace(glows=Sky.glows))
        return moment

    def unlit_at(self, evaluated: Object, depsgraph: Depsgraph, frame: float, fps: float, is_edited: bool) -> Moment:
        moment = super().at(evaluated, depsgraph, frame, fps, is_edited)
        if is_real(moment.values):
            moment = self.last = moment._replace(air=Air(tuple(row[:] for row in evaluated.matrix_world)))
        return moment


class LiveFirework(LiveParticles, sky.Firework):
    _neighbours: tuple[int, Neighbours] | None = None  # shared by all, with the `Sky.edits` that it was made at

    def __init__(self, obj: Object, effect: ParticleEffect) -> None:
        super().__init__(obj, effect)
        self.reader = self._reader = _Reader(obj, effect)
        self._burning: tuple[float, float] | None = None  # frames; None after an edit
        self._fire: Fire | None = None  # held while it burns
        self._tint: tuple[object, Array] | None = None  # a picture's or a model's mean colour, with its source
        self._gradient: Array | None = None
        self._glow: tuple[Moment, Glow | None] | None = None
        self._edits_seen, self._had_bake = Sky.edits, False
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
        self._burning = self._gradient = self._glow = None
        Sky.edits += 1

    def on_blocks_changed(self, changed: Mapping[int, Any]) -> None:
        super().on_blocks_changed(changed)
        if self._gradient is not None and (own := shading.material_of(self.obj)) and own.session_uid in changed:
            self._gradient = self._glow = None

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
        return exists(self.obj) and bool(properties.settings_of(self.obj).light) and not self.is_baked

    def _frames_burning(self, fps: float) -> tuple[float, float]:
        if self._burning is None:
            values, lifespan = self.reader.read(self.obj), self.effect.lifespan
            try:
                first, last = plan_of(values).burning if is_real(values) else lifespan(values)  # pyright: ignore
            except HaloError:  # its own update reports this
                first = last = -math.inf
            self._burning = values.burst_frame + first * fps - 1, values.burst_frame + last * fps
        return self._burning

    def burst(self, depsgraph: Depsgraph, frame: float, fps: float) -> Burst | None:
        first, last = self._burning or (self._frames_burning(fps) if exists(self.obj) else (0, 0))
        if not (first < frame < last and exists(self.obj)):
            self._fire = None
            return None
        evaluated = self.obj.evaluated_get(depsgraph)
        if self.error or not evaluated.is_evaluated or evaluated.hide_render:
            return None
        try:
            moment = self._reader.unlit_at(evaluated, depsgraph, frame, fps, self._is_edited)
            glow = self._glow_at(moment)
        except HaloError:
            return None
        if glow is None:
            return None
        to_world: Matrix = evaluated.matrix_world
        scale = abs(to_world.to_3x3().determinant()) ** (1 / 3)
        light = (Vector(glow.light) * scale**2)[:]
        in_world = Glow((to_world @ Vector(glow.place))[:], glow.radius * scale, light)  # pyright: ignore
        is_shown = depsgraph.mode == "RENDER" or self.obj.visible_get(view_layer=depsgraph.view_layer)
        return Burst(in_world, 0.0 if self.is_baked or not is_shown else moment.values.light)

    def _glow_at(self, moment: Moment) -> Glow | None:
        """In the object's space."""
        values, (first, last) = moment.values, self._frames_burning(moment.fps)
        if not (first < moment.frame < last and (values.light or is_real(values))):
            return None
        if isinstance(moment.air, Air):
            moment = moment._replace(air=Air(moment.air.to_world))
        if self._glow is None or self._glow[0] != moment:
            if self._gradient is None:
                node = shading.ramp_node(self.obj, "gradient")
                self._gradient = extras.ramp_table(node.color_ramp) if node else WHITE
            if is_real(values):
                self._fire = fire_of(plan_of(values))
                self._glow = moment, self._fire.glow(moment, self._gradient)
            else:
                self._glow = moment, glow_of(values, moment.seconds, self._gradient, self._mean_tint(moment))
        return self._glow[1]

    def _mean_tint(self, moment: Moment) -> Array:
        source = self.source.read(self.obj, moment) if self.source else None
        if self._tint is None or self._tint[0] is not source:
            effect: Any = self.effect
            tints = load(effect.kernel)(moment.values._replace(trail_steps=0), 1.0, source).tints
            self._tint = source, np.ones(3) if tints is None or not len(tints) else tints.mean(axis=0)
        return self._tint[1]

    def uniforms(self, moment: Moment) -> Uniforms:
        light = moment.values.light
        return super().uniforms(moment) | (own_lamp.uniforms(self._glow_at(moment), light) if light else {})

    def _keep_own_lamp(self, is_wanted: bool) -> None:
        obj = self.obj
        if not obj.is_editable or obj.override_library:
            return
        found = own_lamp.of(obj)
        if is_wanted and not found:
            own_lamp.add(obj)
        elif not is_wanted and own_lamp.KEPT in obj:
            del obj[own_lamp.KEPT]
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
            rows = (
                Neighbour(each.obj, each.reader.read(each.obj), each._frames_burning(moment.fps)) for each in others
            )
            LiveFirework._neighbours = Sky.edits, Neighbours(rows)
        neighbours = LiveFirework._neighbours[1]
        neighbours.during = self.frames_alive(moment) or (0, 0)
        return inputs._replace(source=neighbours)

    def draw(self, moment: Moment, in_viewport: bool) -> display.State:
        self._keep_every_point(bool(self.delivery and self.delivery.attributes))
        self._is_reshaped &= not is_real(moment.values)  # whose settings are checked without throwing its sparks
        return super().draw(moment, in_viewport)

    def whole_data(self, moment: Moment) -> Any:
        self._keep_every_point(True)
        return super().whole_data(moment)

    def _keep_every_point(self, on: bool) -> None:
        if isinstance(self.source, RealSource):
            self.source.keeps_every_point = on

"""An effect with points of its own, in an object of its own."""

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import ID, Collection, Object, Scene
from mathutils import Matrix

from ...core.effect import ParticleEffect, load
from ...effects import features, presets
from ...looks.particle import Look
from ...looks.shading import Uniforms
from ...timeline.moment import Moment
from .. import properties
from ..context import current_context, paused
from ..datablocks import discard
from ..delivery import baked
from ..live import Circle, Delivery, LiveEffect
from ..nodes import display, modifiers, shading
from ..shows import handle as handles
from . import blending, extras, idle, joined, own_material, particle_material, sample
from .geometry import OWN_POINTS, Geometry
from .points import PointWriter

MARGIN = 1.0  # frames around a lifespan in which the geometry stays, for motion blur


class LiveParticles(LiveEffect):
    def __init__(self, obj: Object, effect: ParticleEffect) -> None:
        super().__init__(obj, effect, load(effect.source)() if effect.source else None)
        self.geometry: Geometry = load(effect.geometry)()
        self.look: Look = load(effect.look)()
        self.points = PointWriter(obj, effect, self.geometry, self.look, self.source)
        self._is_reshaped = False  # its settings or its source were edited since it was last drawn
        self._in_edit_mode = self._has_modifiers = False
        self._is_unchecked = False  # it was marked as edited, and may or may not have to stop being idle
        self._due_during: tuple[float, float] | None = None  # set while idle, and sure to stay so at other frames

    @classmethod
    def new_object(cls, preset: presets.Preset, given: Mapping[str, object], settings: dict[str, Any]) -> Object:
        effect: Any = preset.effect
        name, geometry = presets.title(preset.name), load(effect.geometry)()
        obj = bpy.data.objects.new(name, geometry.new_data(name))
        obj.visible_shadow = False
        own_material.add(obj, effect, load(effect.look)(), geometry, settings)
        return obj

    def finish_adding(self, scene: Scene, collection: Collection) -> None:
        collection.objects.link(self.obj)
        self._prepare(scene)

    def _prepare(self, scene: Scene) -> None:
        if features.covers(properties.settings_of(self.obj).blend):
            blending.prepare_for_covering(scene)

    def detach(self) -> list[ID]:
        baked.free(self.obj)
        holder = sample.holder_of(self.obj)
        own = self.source.own_blocks(self.obj) if self.source else []
        return [self.obj, *own, *([holder] if holder and holder.users == 1 else ())]

    def shares_data(self) -> bool:
        return self._is_edited and self._data.users > 1

    def stop_sharing(self, taken: set[int]) -> None:
        obj: Any = self.obj
        if obj.data.session_uid in taken:
            obj.data = obj.data.copy()
        material = shading.material_of(obj)
        is_shared = material and shading.SHARED in material and own_material.LENT_BY not in material
        if material and material.session_uid in taken and not (obj.data.library or is_shared):
            obj.data.materials[obj.data.materials[:].index(material)] = material = particle_material.copy(material, obj)
        taken.update(block.session_uid for block in (obj.data, material) if block)
        sample.stop_sharing(obj, taken)

    def end_if_applied(self) -> bool:
        """Converting the object, or applying or deleting its modifier, leaves an ordinary object that stands still."""
        groups = [getattr(each, "node_group", None) for each in self.obj.modifiers if each.type == "NODES"]
        if any(not group or group.is_missing or display.MARK in group for group in groups):
            return False
        baked.free(self.obj)
        properties.set_kind(self.obj, "")
        idle.wake(self.points)
        return True

    @property
    def _data(self) -> Any:
        return self.obj.data

    def update_now(self, scene: Scene) -> None:
        self._is_reshaped = True
        shading.set_light_scene(self.obj, properties.settings_of(self.obj).light_scene)
        super().update_now(scene)

    def forget(self) -> None:
        super().forget()
        self.points.forget()
        self._due_during = None

    def mark_edited(self) -> None:
        super().mark_edited()
        self._is_unchecked = True

    def on_setting_changed(self, name: str) -> None:
        super().on_setting_changed(name)
        self._is_reshaped = True
        if name == "light_scene":
            own_material.make_own(self.obj)
            shading.set_light_scene(self.obj, properties.settings_of(self.obj).light_scene)
        elif name == "blend":
            self._prepare(current_context().scene)

    def deliver(self, delivery: Delivery | None) -> None:
        own_material.make_own(self.obj)  # a bake keeps to the material that it was made with
        super().deliver(delivery)

    def on_source_changed(self) -> None:
        super().on_source_changed()
        self._is_reshaped = True

    def on_source_moved(self) -> None:
        self.points.outdate()

    def is_due(self, frame: float, is_new_frame: bool) -> bool:
        if self._due_during and self._is_unchecked:
            self._due_during, self._is_unchecked = None if self._is_disturbed() else self._due_during, False
        if self._due_during:
            return self._due_during[0] <= frame <= self._due_during[1]
        return super().is_due(frame, is_new_frame)

    def _is_disturbed(self) -> bool:
        """Whether an edit concerns it while it is idle. A show's shells put off the others until they wake."""
        obj, data = self.obj, self._data
        if self._is_reshaped or self.delivery or self.preview or self._state != display.State.IDLE:
            return True
        if obj.animation_data or not handles.find(obj) or data.get(OWN_POINTS) != self.points.count_held():
            return True
        return self.reader.read(obj) != self.reader.values

    def inspect(self, evaluated: Object, scene: Scene) -> None:
        obj = self.obj
        own_material.keep_current(obj, self.effect, self.look, self.geometry)
        self.geometry.inspect(obj)
        self._in_edit_mode, self._has_modifiers = obj.mode == "EDIT", not all(map(modifiers.is_ours, obj.modifiers))
        if joined.separate(obj, self.geometry):
            discard(self.geometry.replace_data(obj, materials=1))
        if self._in_edit_mode:
            self.points.forget()
        self.points.inspect()

    def uniforms(self, moment: Moment) -> Uniforms:
        return self.look.uniforms(moment)

    def frames_alive(self, moment: Moment) -> tuple[float, float] | None:
        if self.effect.lifespan is None:
            return None
        first, last = (moment.start + seconds * moment.fps for seconds in self.effect.lifespan(moment.values))
        return first - MARGIN, last + MARGIN

    def is_alive(self, moment: Moment) -> bool:
        alive = self.frames_alive(moment)
        return alive is None or alive[0] <= moment.frame <= alive[1]

    def draw(self, moment: Moment, in_viewport: bool) -> display.State:
        """A bake or an export gets every particle. An export also keeps them while they are unseen."""
        exported = self.delivery.attributes if self.delivery else ()
        is_reshaped, self._is_reshaped, self._due_during = self._is_reshaped, False, None
        if not (exported or self.is_alive(moment)):
            if is_reshaped:  # now, so that bad input does not wait for the burst to show
                self.points.target(moment)
            if not (self.preview or self.delivery or self.bake or self.obj.animation_data):
                self._due_during = self.frames_alive(moment)
            self._rest()
            return display.State.IDLE
        idle.wake(self.points)
        share = 1.0 if self.delivery else moment.values.viewport_amount / 100
        if exported:
            moment = moment._replace(values=moment.values._replace(extra_attributes=True))
        if not self._in_edit_mode:
            # An export stores the bounds, and a bake does not.
            exact_bounds = bool(exported) if self.delivery else self._has_modifiers or not in_viewport
            self.points.write(moment, share if in_viewport else 1.0, exported or _extras(moment), exact_bounds)
        return display.State.SAMPLED if share < 1 else self.SHOWN

    def draw_under_bake(self, moment: Moment) -> None:
        if self.effect.lifespan:
            self._rest()

    def _rest(self) -> None:
        if not (self._in_edit_mode or self.delivery):
            idle.rest(self.points)

    def whole_data(self, moment: Moment) -> Any:
        """The geometry of every particle, with all its attributes."""
        with paused():
            self.points.write(moment, 1.0, _extras(moment), exact_bounds=True)
        return self._data

    def circles(self, evaluated: Object) -> list[Circle]:
        ring, material = self.look.ring(self.reader.last), self.obj.active_material
        if not (ring and material):
            return []
        return [(evaluated.matrix_world @ Matrix.Scale(ring[0], 4), (*material.diffuse_color[:3], ring[1]))]


def _extras(moment: Moment) -> tuple[str, ...]:
    return extras.NAMES if moment.values.extra_attributes else ()

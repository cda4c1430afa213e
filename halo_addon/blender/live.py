"""One effect in one object: reads its settings, runs its kernel, and writes the result.

All that is kept here can be thrown away at any time without changing a frame.
"""

import math
from importlib import import_module
from typing import Any

from mathutils import Vector

from .. import looks
from ..kernels.history import History
from ..kernels.moment import Moment
from ..model.effect import Effect, Values
from ..model.errors import HaloError
from . import animation, bodies, properties, renderer, runtime
from .delivery import baked
from .delivery.bake_record import RECORD, Inputs
from .delivery.baked import Bake
from .drawing import extras, sample
from .drawing.drawings import Drawings
from .nodes import gate, modifiers, shading

MARGIN = 1.0  # frames around a lifespan in which the geometry stays, for motion blur
TOLERANCE = 1e-3


class Live:
    def __init__(self, obj: Any, effect: Effect) -> None:
        self.obj, self.effect = obj, effect
        self.body, self.look = bodies.of(effect), looks.of(effect)
        self.source = import_module(f".sources.{effect.source}", __package__).Source() if effect.source else None
        self.drawings = Drawings(obj, effect, self.source)
        self.read = properties.reader(effect)
        self.error, self.scene_uid = "", 0  # why it could not update, and in which scene
        self.edited = True  # False while nothing but the time has changed since the last refresh
        self.reshaped = False  # its settings or its source were edited since the last refresh
        self.values: Values = None  # as last read
        self.linked: set[str] = set()  # the links that point at something
        self.bake: Bake | None = None
        self.delivery: runtime.Delivery | None = None  # set while it is being baked or exported
        self.failure = ""  # the first error during that
        self.rehearsal: Any = None  # changes the moment while someone plays with the pointer
        self.awake_during: tuple[float, float] | None = None  # set while idle, and sure to stay so outside it
        self.spare_points = 0  # that its data holds while a burst is over, yet to come or baked
        self._tracks = animation.TrackReader(effect)
        self._history = History({})
        self.is_halo = effect.has("hover")
        self._view: dict[str, Any] = {}
        self._frame = math.nan
        self._state: gate.State | None = None
        self._is_being_edited = self._has_modifiers = False
        self._uniforms: dict[str, Any] = {}
        self._steady: Values = None  # values whose uniforms are written, and the same at every frame

    def forget(self) -> None:
        """Assume nothing about what the object holds."""
        self.drawings.forget()
        self._state, self._uniforms, self._steady, self.edited = None, {}, None, True

    def end_if_applied(self) -> bool:
        """Converting the object, or applying or deleting its modifier, leaves an ordinary object that stands still."""
        groups = [modifier.node_group for modifier in self.obj.modifiers if modifier.type == "NODES"]
        if not self.body.is_drawn or any(not group or group.is_missing or gate.MARK in group for group in groups):
            return False
        baked.free(self.obj)
        self.obj.halo_fx.kind = ""
        return True

    def owns_its_data(self) -> bool:
        return self.obj.data.users == 1 or not self.body.is_drawn

    def stop_sharing(self, taken: set[int]) -> None:
        self.body.stop_sharing(self.obj, taken)
        sample.stop_sharing(self.obj, taken)

    def moment(self, evaluated: Any, frame: float, fps: float) -> Moment:
        self.values = values = self.read(evaluated)
        self._history = self._history.updated(self._tracks.read(self.obj))
        return Moment(values, frame, getattr(values, self.effect.cue), fps, self._history)

    def refresh(self, depsgraph: Any, frame: float, fps: float, new_frame: bool) -> None:
        obj = self.obj
        evaluated = obj.evaluated_get(depsgraph)
        if not evaluated.is_evaluated:  # hidden, or in another scene
            return
        animated, self._frame = obj.animation_data, frame
        if self.edited or (animated and animated.drivers):
            moment = self.moment(evaluated, frame, fps)
            if self.edited:
                self.inspect(evaluated, depsgraph.scene)
                inputs = self.bake_inputs(depsgraph.scene, moment)
                self.bake = Bake(inputs, not self.delivery) if RECORD in obj else None
        else:
            keyed = self._read_keyed(evaluated) if animated else None
            if keyed != self._keyed:
                self.values, self._keyed = self.read(evaluated), keyed
            moment = Moment(self.values, frame, getattr(self.values, self.effect.cue), fps, self._history)
        if new_frame and animated and (animated.drivers or animated.nla_tracks):
            self._check_tracks(moment)
        if self._faces_camera() and (camera := depsgraph.scene_eval.camera):
            eye = evaluated.matrix_world.inverted_safe() @ camera.matrix_world
            moment = moment._replace(eye=tuple(row[:] for row in eye))
        if getattr(moment.values, "world_gravity", False):
            down = evaluated.matrix_world.to_3x3().inverted_safe() @ Vector((0, 0, -1))
            moment = moment._replace(down=down.normalized()[:])
        if self.delivery:
            self._deliver(self.delivery, moment)
        elif self.rehearsal and depsgraph.mode == "VIEWPORT" and not (self.bake and self.bake.is_current):
            self.draw(self.rehearsal.alter(moment), in_viewport=True)
        elif self.bake and self.bake.covers(moment):
            if not self.body.is_drawn:
                self.drawings.ready(moment)  # hits may be edited under a bake, which holds only the time
            self._write_uniforms(moment)
            self.show(gate.State.BAKED)
            self.spare_points = self.drawings.points_held() if self.effect.lifespan else 0
            self.error = ""
        else:
            self.draw(moment, depsgraph.mode == "VIEWPORT")

    def bake_inputs(self, scene: Any, moment: Moment) -> Inputs:
        return Inputs(self.obj, self.effect, self.source, scene, moment)

    def _deliver(self, delivery: runtime.Delivery, moment: Moment) -> None:
        """A bake or an export gets every particle, live. An export also keeps them while they are unseen."""
        if delivery.watch:
            delivery.watch(self, moment)
        changes = {"viewport_amount": 100} if self.body.is_drawn else {}
        if delivery.extra:
            changes["extra_attributes"] = True
        self.draw(moment._replace(values=moment.values._replace(**changes)), may_idle=not delivery.extra)

    def whole_data(self, moment: Moment) -> Any:
        """The geometry of every particle, with all its attributes."""
        with runtime.paused():
            self.drawings.draw(moment, 1.0, self._extra(moment), exact_bounds=True)
        return self.obj.data

    def _extra(self, moment: Moment) -> tuple[str, ...]:
        if not getattr(moment.values, "extra_attributes", False):
            return ()
        return (self.delivery and self.delivery.extra) or extras.NAMES

    def now(self) -> Moment:
        """The present moment, for callers outside the handlers."""
        scene = runtime.context().scene
        return self.moment(self.obj, scene.frame_current_final, runtime.fps_of(scene))

    def is_behind(self, frame: float) -> bool:
        """Whether an update that did not touch the object could still change what it shows."""
        return frame != self._frame or self._faces_camera()

    def _faces_camera(self) -> bool:
        return getattr(self.values, "face_camera", False)

    def inspect(self, evaluated: Any, scene: Any) -> None:
        """Notice what only an edit can change."""
        obj = self.obj
        if obj.halo_fx.format > properties.FORMAT:
            raise HaloError(f"It was saved by a newer Halo FX (format {obj.halo_fx.format}). Update the extension.")
        self.linked = {link.name for link in self.effect.links if getattr(properties.settings_of(obj), link.name)}
        self.body.inspect(obj, evaluated)
        drawn_by = renderer.of(scene)
        self._view = drawn_by.uniforms()
        if self.source:
            self.source.inspect(obj, evaluated, drawn_by)
        self._is_being_edited = obj.mode == "EDIT" and self.body.is_drawn
        self._has_modifiers = not all(map(modifiers.is_ours, obj.modifiers))
        if self._is_being_edited:
            self.drawings.forget()
        self.drawings.inspect()
        self._uniforms = {name: each for name, each in self._uniforms.items() if shading.PREFIX + name in obj}
        self._read_keyed, self._keyed = animation.reader_of_keyed(obj, self.effect), ()
        self._state, self._steady, self.edited = None, None, False

    def draw(self, moment: Moment, in_viewport: bool = False, may_idle: bool = True) -> None:
        share = getattr(moment.values, "viewport_amount", 100) / 100
        if self._is_idle(moment) and may_idle:
            state = gate.State.IDLE
            if self.reshaped:  # now, and not at the burst, which may come in the middle of a render
                self.drawings.ready(moment)
        else:
            state = gate.State.SAMPLED if share < 1 else self.body.shown
            if not self._is_being_edited:
                # An export stores the bounds, and a bake does not.
                exact_bounds = bool(self.delivery.extra) if self.delivery else self._has_modifiers or not in_viewport
                self.drawings.draw(moment, share if in_viewport else 1.0, self._extra(moment), exact_bounds)
            self._write_uniforms(moment)
        if self.bake and self.bake.is_current:  # at other frames, for which the file may be saved now
            self._write_uniforms(moment)
            state = gate.State.BAKED if state == self.body.shown else state
        self.show(state)
        self.spare_points = self.drawings.points_held() if state == gate.State.IDLE and not self._is_being_edited else 0
        self.error, self.reshaped = "", False

    def frames_alive(self, moment: Moment) -> tuple[float, float] | None:
        if self.effect.lifespan is None:
            return None
        first, last = (moment.start + seconds * moment.fps for seconds in self.effect.lifespan(moment.values))
        return first - MARGIN, last + MARGIN

    def is_alive(self, moment: Moment) -> bool:
        alive = self.frames_alive(moment)
        return alive is None or alive[0] <= moment.frame <= alive[1]

    def _is_idle(self, moment: Moment) -> bool:
        idle = not self.is_alive(moment)
        is_settled = not (self.rehearsal or self.delivery or self.bake or self.obj.animation_data)
        self.awake_during = self.frames_alive(moment) if idle and is_settled else None
        return idle

    def _check_tracks(self, moment: Moment) -> None:
        """Blender has just worked out this frame's values. If ours differ, our past is wrong too."""
        for name, track in moment.history.tracks.items():
            ours, blenders = track.at(moment.frame), getattr(moment.values, name)
            if name in self._tracks.required and not math.isclose(ours, blenders, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
                raise animation.unfollowable(name, "Halo FX cannot follow the way in which it is animated")

    def _write_uniforms(self, moment: Moment) -> None:
        if moment.values is self._steady:
            return
        uniforms: Any = self.look.uniforms(moment)
        if self.bake and self.bake.is_current:
            uniforms = self.bake.stored_uniforms(moment, uniforms)
        uniforms |= self._view
        if uniforms != self._uniforms:
            for name, numbers in uniforms.items():
                if numbers != self._uniforms.get(name):
                    self.obj[shading.PREFIX + name] = [float(number) for number in numbers]
            self.obj.update_tag(refresh={"OBJECT"})
            self._uniforms = uniforms
        is_steady = not self.bake and hasattr(self.look, "is_steady") and self.look.is_steady(moment)
        self._steady = moment.values if is_steady else None

    def replay_keys(self) -> None:
        """Writing to a data-block has Blender copy it afresh, with the values of the frame that the window shows.

        A render or an export is at another frame, and so must play the keys again.
        """
        if self.obj.animation_data:
            self.obj.update_tag(refresh={"TIME"})
        trees = (slot.material.node_tree for slot in self.obj.material_slots if slot.material)
        for data in (tree.animation_data for tree in trees if tree):
            if data and data.action:
                data.action.update_tag(refresh={"TIME"})

    def show(self, state: gate.State) -> None:
        if state != self._state:
            gate.set_input(self.obj, gate.STATE, int(state))
            self._state = state

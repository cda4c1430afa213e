"""One effect in one object. At each update it decides what shows: the bake, a preview, or the effect as it is.

All that is kept here can be thrown away at any time without changing a frame.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, cast

from bpy.types import ID, Collection, Depsgraph, DepsgraphUpdate, Object, Scene
from mathutils import Matrix

from ..core.effect import Effect
from ..core.errors import HaloError
from ..effects.presets import Preset
from ..looks import view
from ..looks.shading import Uniforms
from ..timeline.moment import Moment
from . import properties, renderer
from .context import is_paused, paused
from .delivery.bake_record import RECORD, Inputs
from .delivery.baked import Bake
from .moments import MomentReader
from .nodes import display
from .play.preview import Preview
from .sources.source import Source
from .uniforms import UniformWriter

Circle = tuple[Matrix, tuple[float, ...]]  # from a circle of radius 1 to the world, and its colour and alpha


class Delivery(NamedTuple):
    """A bake or an export that is under way."""

    on_moment: Callable[[Moment], None] | None
    attributes: tuple[str, ...]  # that an export needs besides the effect's own
    errors: list[str]


class LiveEffect:
    SHOWN, FAILED = display.State.PLAIN, display.State.FAILED

    def __init__(self, obj: Object, effect: Effect, source: Source | None) -> None:
        self.obj, self.effect, self.source = obj, effect, source
        self.reader = MomentReader(obj, effect)
        self.error = ""  # why it could not update
        self.bake: Bake | None = None
        self.preview: Preview | None = None  # while someone plays with the pointer
        self.delivery: Delivery | None = None
        self._is_edited = True  # False while nothing but the time has changed since the last update
        self._uniforms = UniformWriter(obj)
        self._view: Uniforms = {}
        self._state: display.State | None = None

    # What each kind of effect fills in.

    @classmethod
    def new_object(cls, preset: Preset, given: Mapping[str, object], settings: dict[str, Any]) -> Object:
        """The object that is to hold a new effect. It may adjust the settings."""
        raise NotImplementedError

    def finish_adding(self, scene: Scene, collection: Collection) -> None:
        raise NotImplementedError

    def detach(self) -> list[ID]:
        """Take the effect away. Returns the objects that are to be deleted."""
        raise NotImplementedError

    def stop_sharing(self, taken: set[int]) -> None:
        """Give a duplicate data of its own. `taken` holds what other effects use, by session_uid, and grows."""
        raise NotImplementedError

    def uniforms(self, moment: Moment) -> Uniforms:
        raise NotImplementedError

    def draw(self, moment: Moment, in_viewport: bool) -> display.State:
        raise NotImplementedError

    def draw_under_bake(self, moment: Moment) -> None:
        """Keep up whatever a bake does not hold."""

    def inspect(self, evaluated: Object, scene: Scene) -> None:
        """Notice what only an edit can change."""

    def on_source_moved(self) -> None:
        """What it has drawn is out of date, though the moment may be the same."""

    def circles(self, evaluated: Object) -> list[Circle]:
        """Stand for it in Solid mode, which draws no materials."""
        return []

    # What all of them share.

    def mark_edited(self) -> None:
        self._is_edited = True

    def redraw(self) -> None:
        self.mark_edited()
        self.obj.update_tag(refresh={"OBJECT"})

    def forget(self) -> None:
        """Assume nothing about what the object holds."""
        self._uniforms, self._state, self._is_edited = UniformWriter(self.obj), None, True

    def shares_data(self) -> bool:
        """Whether it may have become a linked duplicate."""
        return False

    def end_if_applied(self) -> bool:
        """Whether the user has just turned it into an ordinary object."""
        return False

    def before_saving(self) -> None:
        """An edit may have changed a model in a way that only a render sees, and a farm needs its snapshot."""
        if self.source and not self.obj.library and self.source.upstream(self.obj):
            self._prepare_source()

    def _prepare_source(self) -> None:
        with paused(), suppress(HaloError):  # the update that follows reports it
            if self.source:
                self.source.prepare(self.obj)

    def on_setting_changed(self, name: str) -> None:
        """By a person or a script. Keys never call this."""
        self.mark_edited()
        if any(link.name == name for link in self.effect.links):
            self._prepare_source()
        self.obj.update_tag(refresh={"DATA"})

    def on_blocks_changed(self, changed: Mapping[int, DepsgraphUpdate]) -> None:
        """Blender's updates, by session_uid."""
        watched = self.reader.surroundings.blocks, self.bake.depends_on if self.bake else ()
        if self.obj.session_uid in changed or any(uid in changed for blocks in watched for uid in blocks):
            self.mark_edited()
        if self.source and not is_paused() and self.source.notice(self.obj, changed):
            self.on_source_changed()

    def on_source_changed(self) -> None:
        self.mark_edited()

    def deliver(self, delivery: Delivery | None) -> None:
        self.delivery, self.reader.needs_velocities = delivery, bool(delivery and delivery.attributes)
        self.redraw()

    def is_due(self, frame: float, is_new_frame: bool) -> bool:
        return self._is_edited or is_new_frame or frame != self.reader.last.frame or self.reader.faces_camera

    def update(self, depsgraph: Depsgraph, frame: float, fps: float, is_new_frame: bool) -> None:
        evaluated = self.obj.evaluated_get(depsgraph)
        if not evaluated.is_evaluated:  # hidden, or in another scene
            return
        moment = self.reader.at(evaluated, depsgraph, frame, fps, self._is_edited)
        is_edited, scene = self._is_edited, cast(Scene, depsgraph.scene)
        if is_edited:
            self._after_edit(evaluated, scene)
        if self.source and self.source.follow(self.obj, depsgraph, moment.start):
            self.on_source_moved()
        if is_edited:
            self.bake = Bake(self.bake_inputs(scene, moment), not self.delivery) if RECORD in self.obj else None
        if is_new_frame:
            self.reader.check(moment)
        if self.delivery and self.delivery.on_moment:
            self.delivery.on_moment(moment)
        self._present(moment, depsgraph.mode == "VIEWPORT")

    def update_now(self, scene: Scene) -> None:
        """For a new effect, so that bad input fails at once and not in a handler."""
        self._after_edit(self.obj, scene)
        self._present(self.reader.now(), in_viewport=False)
        self.mark_edited()

    def _after_edit(self, evaluated: Object, scene: Scene) -> None:
        if (version := properties.format_of(self.obj)) > properties.FORMAT:
            raise HaloError(f"It was saved by a newer Halo FX (format {version}). Update the extension.")
        self.inspect(evaluated, scene)
        if self.source:
            self.source.inspect(self.obj, evaluated, scene)
        self._uniforms.forget_deleted()
        self._view, self._state, self._is_edited = view.uniforms(renderer.of(scene).view_transform), None, False

    def _present(self, moment: Moment, in_viewport: bool) -> None:
        if self.bake and self.bake.covers(moment):
            self.draw_under_bake(moment)
            state = self.SHOWN
        else:
            is_previewed = self.preview and in_viewport and not (self.delivery or self.is_baked)
            moment = self.preview.alter(moment) if self.preview and is_previewed else moment
            state = self.draw(moment, in_viewport)
        if self.bake and self.is_baked:  # the file may be saved at any frame, and must then be right at the baked ones
            self._uniforms.write(self.bake.stored_uniforms(moment, self.uniforms(moment)) | self._view)
            state = display.State.BAKED if state == self.SHOWN else state
        elif state != display.State.IDLE:
            self._uniforms.write(self.uniforms(moment) | self._view)
        self.show(state)
        self.error = ""

    @property
    def is_baked(self) -> bool:
        return bool(self.bake and self.bake.is_current)

    def bake_inputs(self, scene: Scene, moment: Moment) -> Inputs:
        return Inputs(self.obj, self.effect, self.source, scene, moment, self.uniforms)

    def show(self, state: display.State) -> None:
        if state != self._state:
            display.set_input(self.obj, display.STATE, int(state))
            self._state = state

    def fail(self, message: str) -> None:
        self.forget()
        self.error = message
        if self.delivery:
            self.delivery.errors.append(f"{self.obj.name}: {message}")
        with suppress(Exception):  # whatever broke the effect may break this too
            self.show(self.FAILED)

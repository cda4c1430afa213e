"""A form in an object: fitted to the model that it is added on, which may vanish as it dissolves."""

from collections.abc import Mapping
from typing import Any

from bpy.types import ID, Collection, Depsgraph, DepsgraphUpdate, Object, Scene

from ...effects.presets import Preset
from .. import properties
from ..authoring import sizing
from ..context import is_paused, paused
from ..particles.live import LiveParticles
from . import SOLID, vanishing

# The settings that the vanishing object's nodes are built from.
_OF_VANISHING = ("vanish", "shape", "dissolve_front", "dissolve_direction", "dissolve_point", "dissolve_roughness")


class LiveForm(LiveParticles):
    @classmethod
    def new_object(cls, preset: Preset, given: Mapping[str, object], settings: dict[str, Any]) -> Object:
        """Lengths that were not given keep their proportion to the shape."""
        model = settings["shape"].get("object")
        if model and settings["shape_size"] and (found := sizing.bounds(model)):
            fitted = preset.effect.resized(settings, found[1] / settings["shape_size"]) | {
                "dissolve_point": found[0][:]
            }
            settings |= {name: value for name, value in fitted.items() if name not in given}
        return super().new_object(preset, given, settings)

    def finish_adding(self, scene: Scene, collection: Collection) -> None:
        super().finish_adding(scene, collection)
        self._keep_vanishing()

    def on_setting_changed(self, name: str) -> None:
        super().on_setting_changed(name)
        if name in _OF_VANISHING:
            self._keep_vanishing()

    def on_blocks_changed(self, changed: Mapping[int, DepsgraphUpdate]) -> None:
        super().on_blocks_changed(changed)
        if not is_paused():
            self._mend_vanishing()

    def stop_sharing(self, taken: set[int]) -> None:
        super().stop_sharing(taken)
        self._mend_vanishing()

    def update(self, depsgraph: Depsgraph, frame: float, fps: float, is_new_frame: bool) -> None:
        super().update(depsgraph, frame, fps, is_new_frame)
        if self.reader.values.vanish != properties.settings_of(self.obj).vanish:  # switched off since it was evaluated
            self.redraw()

    def _vanishing_model(self) -> Object | None:
        settings = properties.settings_of(self.obj)
        return settings.shape.object if settings.vanish and settings.shape.source == "OBJECT" else None

    def _keep_vanishing(self) -> None:
        if (model := self._vanishing_model()) or SOLID in self.obj:
            with paused():
                vanishing.keep(self.obj, model, self.reader.read(self.obj))

    def _mend_vanishing(self) -> None:
        """After edits that touch no setting: a duplicate, a deletion, or a model's new child."""
        if SOLID not in self.obj or self.obj.library or not self.obj.users_collection:
            return
        if vanishing.was_given_up(self.obj):
            with paused():
                properties.settings_of(self.obj).vanish = False
        if not vanishing.is_current(self.obj, self._vanishing_model()):
            self._keep_vanishing()

    def detach(self) -> list[ID]:
        return [*vanishing.detach(self.obj), *super().detach()]

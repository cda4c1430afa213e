"""A mesh that belongs to the user. The effect adds to its materials, and takes everything away again."""

from collections.abc import Mapping
from typing import Any

from ...effects import ripple
from ...effects.presets import Preset
from ...model.effect import Effect
from ...model.errors import HaloError
from .. import properties, runtime
from ..authoring import keys
from ..delivery import baked
from ..drawing import data_images
from ..nodes import gate, modifiers, shading
from ..ripples import anchors, dressing, hits, layers, rest, rings
from ..ripples.dressing import GLOW
from .body import Body


class Surface(Body):
    is_drawn = False
    shown, failed = gate.State.SURFACE, gate.State.SURFACE_FAILED

    def suit(self, preset: Preset, given: Mapping[str, Any], settings: dict[str, Any]) -> None:
        target = settings["target"]
        if target is None:
            raise HaloError("A ripple needs a 'target': the mesh object that it spreads over.")
        if target.type != "MESH":
            raise HaloError(f"The target {target.name!r} is not a mesh. Convert it with Object > Convert > Mesh.")
        if target.library or target.override_library:  # which would not save the effect
            raise HaloError(f"The target {target.name!r} is linked from another file. Add the ripple there.")
        if properties.kind_of(target):
            raise HaloError(f"The target {target.name!r} already has an effect.")
        evaluated = target.evaluated_get(runtime.context().evaluated_depsgraph_get())
        size = max(evaluated.dimensions)
        if not (evaluated.data.polygons and size):
            raise HaloError(f"The target {target.name!r} has no faces, or no size.")
        designed_for = preset.stage["fitted_to"]
        fixed = given.keys() | (() if designed_for else preset.settings.keys())
        usual = preset.effect.complete(preset.settings)["reach"] if designed_for else ripple.USUAL_SIZE / 2
        fit = size / (designed_for or ripple.USUAL_SIZE)
        for name in set(ripple.FITTED) - fixed:
            # A ring keeps its proportions to a reach that is given.
            settings[name] *= settings["reach"] / usual if "reach" in fixed and name != "hexagon_size" else fit

    def create(self, effect: Effect, name: str, settings: Mapping[str, Any]) -> Any:
        dressing.sweep()
        return settings["target"]

    def furnish(self, obj: Any, scene: Any) -> None:
        if properties.settings_of(obj).rain:
            hits.make_rain(obj, scene)

    def inspect(self, obj: Any, evaluated: Any) -> None:
        """Slots and modifiers may have come or gone."""
        if obj.library:
            return
        rest.attach(obj)
        anchors.follow(obj)
        if obj.get(GLOW) is None:
            obj[GLOW] = rings.new_glow()
        is_plain = evaluated.is_evaluated and modifiers.get(obj, gate.MARK, gate.STATE) != self.failed
        dressing.dress(obj, evaluated if is_plain else None, _is_shield(obj))
        modifier, last = gate.attach(obj), len(obj.modifiers) - 1
        if (at := obj.modifiers[:].index(modifier)) != last and not obj.override_library:
            obj.modifiers.move(at, last)  # so that nothing bends or repaints a warning

    def fits(self, data: Any, kernel: Any) -> bool:
        return True

    def fit(self, obj: Any, kernel: Any) -> None:
        source = kernel.source
        layers.keep(obj, obj[GLOW], rings.load(obj[GLOW], source, kernel.look), source.size, source.points)
        if baked.RECORD in obj:  # a script may write the file in a way that tells no handler
            data_images.pack_all()

    def owned(self, obj: Any) -> list[Any]:
        return [obj[GLOW]] if obj.get(GLOW) else []

    def stop_sharing(self, obj: Any, taken: set[int]) -> None:
        if obj.get(GLOW) and obj[GLOW].session_uid in taken and not obj.library:
            obj[GLOW] = None
            self.inspect(obj, obj)
        taken.update(block.session_uid for block in self.owned(obj))

    def remove(self, obj: Any) -> None:
        dressing.undress(obj, _is_shield(obj))
        rest.detach(obj)
        baked.free(obj)
        layers.keep(obj, obj.get(GLOW), 0, 0, 0)
        modifiers.detach(obj, gate.MARK)
        keys.clear(obj, ("halo_fx.", f'["{shading.PREFIX}'))
        obj.property_unset("halo_fx")
        for key in [key for key in obj.keys() if key.startswith(shading.PREFIX)]:  # noqa: SIM118
            del obj[key]
        dressing.sweep()


def _is_shield(obj: Any) -> bool:
    return properties.settings_of(obj).look == "SHIELD"


BODY = Surface()

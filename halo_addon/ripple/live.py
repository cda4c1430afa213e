"""A ripple on a mesh that belongs to the user. It adds to the materials, and takes everything away again."""

from collections.abc import Mapping
from typing import Any

from bpy.types import ID, Collection, Depsgraph, Object, Scene
from mathutils import Vector

from ..blender import animation, data_images, properties, working_space
from ..blender.authoring import keys
from ..blender.context import current_context
from ..blender.delivery import baked
from ..blender.live import LiveEffect
from ..blender.nodes import display, modifiers, shading
from ..core.effect import Effect
from ..core.errors import HaloError
from ..effects.presets import Preset
from ..looks.shading import Uniforms
from ..timeline.moment import Moment
from . import hits, look, sparks
from .materials import assign, layers
from .materials.assign import GLOW
from .materials.stand_ins import Needs
from .mesh import anchors, rest
from .settings import FITTED, SPARK_LIFE, USUAL_SIZE
from .shader import rings
from .source import HitSource


class LiveRipple(LiveEffect):
    SHOWN, FAILED = display.State.ON_MESH, display.State.FAILED_ON_MESH

    def __init__(self, obj: Object, effect: Effect) -> None:
        self.hits = HitSource()
        super().__init__(obj, effect, self.hits)
        self._converts_colors = False
        self.table: rings.Tabulated | None = None  # as the nodes were last given it
        self.style = look.Style()  # likewise
        self._sparks: sparks.Throw | None = None

    @classmethod
    def new_object(cls, preset: Preset, given: Mapping[str, object], settings: dict[str, Any]) -> Object:
        target = settings["target"]
        if target is None:
            raise HaloError("A ripple needs a 'target': the mesh object that it spreads over.")
        if target.type != "MESH":
            raise HaloError(f"The target {target.name!r} is not a mesh. Convert it with Object > Convert > Mesh.")
        if target.library or target.override_library:  # which would not save the effect
            raise HaloError(f"The target {target.name!r} is linked from another file. Add the ripple there.")
        if properties.kind_of(target):
            raise HaloError(f"The target {target.name!r} already has an effect.")
        evaluated = target.evaluated_get(current_context().evaluated_depsgraph_get())
        size = max(evaluated.dimensions)
        if not (evaluated.data.polygons and size):
            raise HaloError(f"The target {target.name!r} has no faces, or no size.")
        designed_for = preset.stage["fitted_to"]
        fixed = given.keys() | (() if designed_for else preset.settings.keys())
        usual = preset.effect.complete(preset.settings)["reach"] if designed_for else USUAL_SIZE / 2
        fit = size / (designed_for or USUAL_SIZE)
        for name in set(FITTED) - fixed:
            # A ring keeps its proportions to a reach that is given.
            settings[name] *= settings["reach"] / usual if "reach" in fixed and name != "hexagon_size" else fit
        if "sparks" not in given and sparks.would_be_repainted(target):
            settings["sparks"] = 0
        assign.sweep()
        return target

    def finish_adding(self, scene: Scene, collection: Collection) -> None:
        if properties.settings_of(self.obj).rain:
            hits.make_rain(self.obj, scene)

    def detach(self) -> list[ID]:
        obj = self.obj
        assign.remove_glow(obj, self._is_shield())
        rest.detach(obj)
        baked.free(obj)
        layers.keep(obj, obj.get(GLOW), 0, 0, 0)
        sparks.remove(obj)
        modifiers.detach(obj, display.MARK)
        keys.clear(obj, ("halo_fx.", f'["{shading.PREFIX}'))
        obj.property_unset("halo_fx")
        for key in [key for key in obj.keys() if key.startswith(shading.PREFIX)]:  # noqa: SIM118
            del obj[key]
        assign.sweep()
        return []

    def stop_sharing(self, taken: set[int]) -> None:
        obj = self.obj
        if obj.get(GLOW) and obj[GLOW].session_uid in taken and not obj.library:
            obj[GLOW] = None
            self.inspect(obj, current_context().scene)
        if obj.get(GLOW):
            taken.add(obj[GLOW].session_uid)

    def forget(self) -> None:
        super().forget()
        self.table = None

    def _is_shield(self) -> bool:
        return properties.settings_of(self.obj).look == "SHIELD"

    def inspect(self, evaluated: Object, scene: Scene) -> None:
        """Slots and modifiers may have come or gone."""
        obj, self._converts_colors = self.obj, working_space.from_rec709() is not None
        settings = properties.settings_of(obj)
        self.hits.bends = settings.bump > 0 or animation.is_animated(obj, settings.path_from_id("bump"))
        if settings.sparks and sparks.would_be_repainted(obj):
            raise HaloError(f"For 'sparks', link the first material slot of {obj.name!r} to Data, and not to Object.")
        if obj.library:
            return
        rest.attach(obj)
        anchors.follow(obj)
        if obj.get(GLOW) is None:
            obj[GLOW], self.table = rings.new_glow(), None
        is_plain = evaluated.is_evaluated and modifiers.get(obj, display.MARK, display.STATE) != self.FAILED
        needs = Needs(Needs.CLEAR * self._is_shield() | Needs.WAVES * self.hits.bends)
        assign.add_glow(obj, evaluated if is_plain else None, needs)
        self._put_last()

    def _put_last(self) -> None:
        """So that nothing bends or repaints the sparks or a warning."""
        obj = self.obj
        last = [each for each in (modifiers.find(obj, sparks.MARK), display.attach(obj)) if each]
        if obj.modifiers[-len(last) :] != last and not obj.override_library:
            for modifier in last:
                obj.modifiers.move(obj.modifiers[:].index(modifier), len(obj.modifiers) - 1)

    def uniforms(self, moment: Moment) -> Uniforms:
        uniforms = look.uniforms(moment)
        if self._converts_colors:  # hues are measured in Rec.709
            color = working_space.to_scene(moment.values.color, backward=True)
            in_rec709 = look.uniforms(moment._replace(values=moment.values._replace(color=color)))
            for name in look.CORRECTED:
                red, green, blue, _ = in_rec709[name]
                uniforms[name] = (*working_space.to_scene((red, green, blue)), 0)
        return uniforms

    def draw(self, moment: Moment, in_viewport: bool) -> display.State:
        obj, self.hits.previewed = self.obj, tuple(self.preview.hits if self.preview else ())
        table, values = self.hits.read(obj, moment), moment.values
        style = look.Style(values.look == "SHIELD", self.hits.bends, values.waves, values.flash)
        throw = sparks.Throw.of(moment)
        if table is not self.table or style != self.style or throw != self._sparks:
            layers.keep(obj, obj[GLOW], rings.load(obj[GLOW], table, style), table.size, table.points)
            sparks.keep(obj, obj[GLOW], table, throw, self.hits.most_within(SPARK_LIFE))
            self._put_last()
            self.table, self.style, self._sparks = table, style, throw
            if self.bake:  # a script may write the file in a way that tells no handler
                data_images.pack_all()
        return self.SHOWN

    def draw_under_bake(self, moment: Moment) -> None:
        """The hits stay editable, as a bake holds only the time."""
        self.draw(moment, in_viewport=False)

    def place_of(self, point: Vector, face: int, depsgraph: Depsgraph) -> Vector:
        """Where a hit would be stored that lands at this point in the world."""
        evaluated = self.obj.evaluated_get(depsgraph)
        return rest.place_of(evaluated, face, evaluated.matrix_world.inverted_safe() @ point)

    def add_hit(self, place: Vector, frame: float) -> None:
        with hits.editing(self.obj) as listed:
            hits.append(listed, [(*place[:], frame, 1, 1)])

"""During a render, shows each effect to the camera of just one of the two engines."""

from typing import Any

from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, Scene

from ...effects import features
from .. import handover, properties, runtime
from ..context import exists
from ..nodes import shading
from . import light_scene, mirrors_and_glass, switch, wiring


class Render:
    def __init__(self, scene: Scene, second: Scene, effects: list[Object]) -> None:
        self.scene, self.second, self.effects = scene, second, effects
        self.changed: list[tuple[Object, str, bool]] | None = None  # settings to put back after the second scene
        self.left_out = [] if mirrors_and_glass.may_exist() else list(filter(_lights_nothing, effects))
        for obj in self.left_out:
            obj.visible_glossy = obj.visible_transmission = False

    def begin_turn(self, scene: Scene | None) -> None:
        """Only the camera is affected, so reflections, refractions and the light that effects cast stay."""
        for obj in filter(exists, self.effects):
            if obj.visible_camera == (scene == self.scene):
                obj.visible_camera = scene != self.scene
        if scene != self.second:
            for obj, name, value in self.changed or ():
                if exists(obj):
                    setattr(obj, name, value)
            self.changed = None

    def hold_out_the_rest(self, depsgraph: Depsgraph) -> None:
        """The scene's own engine has drawn their light, so to ours they may only hide what is behind them."""
        if self.changed is None:
            instances: Any = depsgraph.object_instances
            lit, self.changed = {each.object.original for each in instances if _has_light(each.object)}, []
            for obj in lit - set(self.effects):
                name, value = ("visible_camera", False) if _is_shield(obj) else ("is_holdout", True)
                self.changed.append((obj, name, getattr(obj, name)))
                setattr(obj, name, value)


_render: Render | None = None


def _has_light(evaluated: Object) -> bool:
    data: Any = evaluated.data
    if evaluated.type not in ("MESH", "POINTCLOUD"):
        return False
    is_particles = any(material and shading.MARK in material for material in data.materials)
    return is_particles or bool(properties.kind_of(evaluated))


def _is_shield(obj: Object) -> bool:
    """Which is see-through, and so hides nothing."""
    return properties.can(obj, features.HITS) and properties.settings_of(obj).look == "SHIELD"


def _lights_nothing(obj: Object) -> bool:
    from ..animation import is_animated

    settings = properties.settings_of(obj)
    paths = ("visible_glossy", "visible_transmission", settings.path_from_id("light_scene"))
    is_as_made = obj.visible_glossy and obj.visible_transmission and not settings.light_scene
    return is_as_made and not any(is_animated(obj, path) for path in paths)


def _effects_to_hand_over() -> list[Object]:
    """Particles that cover stay in the scene, where they give depth and Cryptomatte."""
    from ..animation import is_animated

    possible = [live.obj for live in runtime.lives() if handover.is_possible(live)]
    adding = [obj for obj in possible if not features.covers(properties.settings_of(obj).blend)]
    return [obj for obj in adding if obj.visible_camera and not is_animated(obj, "visible_camera")]


@persistent
def _begin(scene: Scene, *_: object) -> None:
    global _render
    end()
    second = light_scene.of(scene) if switch.is_on(scene) else None
    if second and (reason := switch.why_idle(scene)):
        print(f"Halo FX: {reason} This render goes without it.")
    elif second and (effects := _effects_to_hand_over()):
        light_scene.match(second, scene)
        wiring.read_from(scene, second)
        _render = Render(scene, second, effects)


@persistent
def end(*_: object) -> None:
    global _render
    render, _render = _render, None
    if render:
        render.begin_turn(None)
        for obj in filter(exists, render.left_out):
            obj.visible_glossy = obj.visible_transmission = True
        if exists(render.scene):
            wiring.read_from(render.scene, None)


@persistent
def _before_frame(scene: Scene, *_: object) -> None:
    if _render:
        _render.begin_turn(scene)


@persistent
def _after_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    if _render and scene == _render.second:
        _render.hold_out_the_rest(depsgraph)
    elif _render and scene == _render.scene and depsgraph.scene_eval:
        light_scene.match_keyed(_render.second, depsgraph.scene_eval)
        if runtime.errors_so_far(scene):  # our engine draws nothing while any effect fails
            _render.begin_turn(None)


@persistent
def _tidy(*_: object) -> None:
    end()
    switch.remove_unused_scenes()


HANDLERS = (
    ("render_init", _begin),
    ("frame_change_pre", _before_frame),
    ("frame_change_post", _after_frame),
    *((name, end) for name in ("render_complete", "render_cancel", "load_pre", "undo_pre", "redo_pre")),
    ("save_pre", _tidy),
)

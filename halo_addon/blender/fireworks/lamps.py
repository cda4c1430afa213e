"""The lamps with which bursts light a scene. Cycles would find the sparks themselves only as speckles.

Live fireworks share a few lamps, which go to whichever are burning. A baked one has a lamp of its own, in own_lamp.py.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import ID, Collection, Depsgraph, Object, Scene
from mathutils import Vector

from .. import runtime
from ..context import is_paused, paused
from . import sky
from .sky import Burst, Sky

if TYPE_CHECKING:
    from ...core.color import RGB

NAME, MARK = "Firework Light", "halo_fx_lamps"  # on the shared lamps and their collection
OWN = "halo_fx_lamp"  # on the lamp of a baked firework
MOST = 16
REACH = 3000.0  # in EEVEE, which would otherwise end the light where it is still plain to see at night
BOOST = 4.0  # real sparks give this many times the light of the dots that stand for them
WATTS = 5.0 * BOOST  # for each unit of a glow's light


class Pool:
    fitted: object = None  # the state of the file when the lamps were last counted
    had_fireworks = False  # at that count. If so, deleting the last one leaves lamps to clear away
    lamps: list[Object] = []
    linked: list[Object] = []  # the shared lamps of other files, which come as bright as they were saved


def new_lamp(name: str) -> Any:
    light: Any = bpy.data.lights.new(name, "POINT")
    light.energy, light.specular_factor = 0, 1 / BOOST
    light.use_custom_distance, light.cutoff_distance = True, REACH
    if cycles := getattr(light, "cycles", None):  # a mirror shows the sparks themselves, and must not show this too
        cycles.use_multiple_importance_sampling = False
    lamp = bpy.data.objects.new(name, light)
    lamp.visible_camera, lamp.hide_select = False, True
    return lamp


def blocks_of(lamps: Sequence[Any]) -> list[ID]:
    return [*lamps, *(lamp.data for lamp in lamps if lamp.data.users == 1)]


def _collection() -> Collection | None:
    return next((each for each in bpy.data.collections if MARK in each and each.is_editable), None)


def _all_lamps() -> list[Object]:
    return [obj for obj in bpy.data.objects if obj.type == "LIGHT" and obj.is_editable]


def give_up() -> list[ID]:
    """The blocks to delete with the last firework that needs them."""
    collection, lamps, Pool.lamps = _collection(), [lamp for lamp in _all_lamps() if MARK in lamp], []
    is_only_ours = collection and not collection.children and all(MARK in obj for obj in collection.objects)
    return [*blocks_of(lamps), *([collection] if collection and is_only_ours else ())]


def _state(scene: Scene) -> object:
    return Sky.edits, len(Sky.fireworks), len(bpy.data.objects), scene.session_uid


def _fit(scene: Scene) -> None:
    """A lamp for each live firework that casts light, up to MOST."""
    if Pool.fitted == _state(scene):
        return
    lit, found = {uid for uid, each in Sky.fireworks.items() if each.needs_lamp()}, _all_lamps()
    lamps, orphans = (
        [lamp for lamp in found if MARK in lamp],
        [lamp for lamp in found if OWN in lamp and not lamp.parent],
    )
    count = min(len(lit), MOST)
    if unused := blocks_of(orphans) + (blocks_of(lamps[count:]) if lit else give_up()):
        bpy.data.batch_remove(unused)
    Pool.lamps = lamps[:count]
    Pool.linked = [obj for obj in bpy.data.objects if obj.type == "LIGHT" and MARK in obj and not obj.is_editable]
    if lit:
        collection = _collection() or bpy.data.collections.new(f"{NAME}s")
        collection[MARK] = True
        Pool.lamps += [new_lamp(NAME) for _ in range(count - len(Pool.lamps))]
        for lamp in (lamp for lamp in Pool.lamps if lamp not in collection.objects[:]):
            lamp[MARK] = True
            collection.objects.link(lamp)
        is_missing = scene.is_editable and collection not in scene.collection.children_recursive
        if is_missing and any(obj.session_uid in lit for obj in scene.objects):
            scene.collection.children.link(collection)
    Pool.fitted, Pool.had_fireworks = _state(scene), bool(Sky.fireworks)


def _shared_out(bursts: Sequence[Burst], count: int) -> list[tuple[Vector, float, Vector]]:
    """A place, a radius and a light for each lamp. With too few lamps, the weakest bursts join their nearest."""
    lights = [(Vector(glow.place), glow.radius, Vector(glow.light) * lamp) for glow, lamp in bursts if lamp]
    lights.sort(key=lambda each: -sum(each[2][:]))
    kept = lights[:count]
    for place, _, light in lights[count:] if kept else ():
        nearest = min(kept, key=lambda each: (each[0] - place).length)[2]
        nearest += light
    return kept


def power_and_color(light: "RGB") -> tuple[float, "RGB"]:
    most = max(light) or 1
    return WATTS * max(light), (light[0] / most, light[1] / most, light[2] / most)


def _shine(depsgraph: Depsgraph) -> None:
    sky.look(depsgraph)
    lamps = Pool.lamps
    if depsgraph.scene and not depsgraph.scene.is_editable:  # a linked scene cannot be given ours
        lamps = [lamp for lamp in Pool.linked if lamp.evaluated_get(depsgraph).is_evaluated]
    lights = _shared_out(Sky.bursts, len(lamps))
    for lamp, (place, radius, light) in zip(lamps, lights, strict=False):
        data: Any = lamp.data
        power, color = power_and_color((light.x, light.y, light.z))
        if (
            lamp.location != place
            or not math.isclose(data.energy, power, rel_tol=1e-6)
            or Vector(data.color) != Vector(color)
        ):
            lamp.location, data.shadow_soft_size, data.energy, data.color = place, radius, power, color
    for data in (lamp.data for lamp in (*Pool.lamps, *Pool.linked) if lamp not in lamps[: len(lights)]):
        if getattr(data, "energy", 0):
            data.energy = 0  # pyright: ignore


@persistent
def _after_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if (Sky.fireworks or Pool.had_fireworks) and not is_paused():
        with paused():
            if depsgraph.mode == "VIEWPORT":  # a render must not gain or lose objects
                _fit(scene)
            if Pool.lamps or Pool.linked:
                _shine(depsgraph)


@persistent
def _before_render(scene: Scene, *_: object) -> None:
    runtime.lives()
    if Sky.fireworks:
        with paused():
            _fit(scene)


@persistent
def _on_new_data(*_: object) -> None:
    sky.forget()
    Pool.lamps, Pool.linked = [], []


HANDLERS = (
    *((name, _after_update) for name in ("frame_change_post", "depsgraph_update_post")),
    ("render_init", _before_render),
    *((f"{event}_{when}", _on_new_data) for event in ("load", "undo", "redo") for when in ("pre", "post")),
)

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

from .. import compat, runtime
from ..context import is_paused, paused
from ..nodes.graph import Graph
from . import sky
from .sky import Burst, Sky

if TYPE_CHECKING:
    from ...core.color import RGB

NAME, MARK = "Firework Light", "halo_fx_lamps"
OWN = "halo_fx_lamp"  # on the lamp of a baked firework
MOST = 16
# Watts for each unit of a glow's light. Stars are far brighter than any picture of them shows.
WATTS = 90.0


class Pool:
    fitted: object = None  # the state of the file when the lamps were last counted
    lamps: list[Object] = []


def new_lamp(name: str) -> Any:
    light: Any = bpy.data.lights.new(name, "POINT")
    light.energy = 0
    # A mirror shows the sparks themselves, and should not show this ball too.
    graph = Graph(compat.use_nodes(light))
    graph.tree.nodes.clear()
    unmirrored = 1 - graph.node("ShaderNodeLightPath")["Is Singular Ray"]
    graph.node("ShaderNodeOutputLight", {0: graph.node("ShaderNodeEmission", {1: unmirrored})[0]})
    graph.arrange()
    lamp = bpy.data.objects.new(name, light)
    lamp.visible_camera, lamp.hide_select = False, True
    return lamp


def blocks_of(lamps: Sequence[Any]) -> list[ID]:
    return [*lamps, *(lamp.data for lamp in lamps if lamp.data.users == 1)]


def _collection() -> Collection | None:
    return next((each for each in bpy.data.collections if MARK in each and each.is_editable), None)


def _lamps_in(collection: Collection | None) -> list[Object]:
    return [obj for obj in collection.objects if obj.type == "LIGHT"] if collection else []


def give_up() -> list[ID]:
    """The blocks to delete with the last firework."""
    collection, Pool.lamps = _collection(), []
    return [*blocks_of(_lamps_in(collection)), collection] if collection else []


def _fit(scene: Scene) -> None:
    """A lamp for each live firework that casts light, up to MOST."""
    if Pool.fitted == (Sky.edits, len(bpy.data.objects), scene.session_uid):
        return
    lit = {uid for uid, each in Sky.fireworks.items() if each.needs_lamp()}
    collection = _collection()
    lamps = _lamps_in(collection)
    unused = blocks_of(lamps[len(lit) :]) if lit else give_up()
    unused += blocks_of([obj for obj in bpy.data.objects if not obj.parent and OWN in obj and obj.is_editable])
    if unused:
        bpy.data.batch_remove(unused)
    lamps = lamps[: len(lit)]
    if lit:
        collection = collection or bpy.data.collections.new(f"{NAME}s")
        collection[MARK] = True
        while len(lamps) < min(len(lit), MOST):
            lamps.append(new_lamp(NAME))
            collection.objects.link(lamps[-1])
        is_missing = scene.is_editable and collection not in scene.collection.children_recursive
        if is_missing and any(obj.session_uid in lit for obj in scene.objects):
            scene.collection.children.link(collection)
    Pool.lamps, Pool.fitted = lamps, (Sky.edits, len(bpy.data.objects), scene.session_uid)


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
    lights = _shared_out(Sky.bursts, len(Pool.lamps))
    for lamp, (place, radius, light) in zip(Pool.lamps, lights, strict=False):
        data: Any = lamp.data
        power, color = power_and_color((light.x, light.y, light.z))
        if (
            lamp.location != place
            or not math.isclose(data.energy, power, rel_tol=1e-6)
            or Vector(data.color) != Vector(color)
        ):
            lamp.location, data.shadow_soft_size, data.energy, data.color = place, radius, power, color
    for data in (lamp.data for lamp in Pool.lamps[len(lights) :]):
        if getattr(data, "energy", 0):
            data.energy = 0  # pyright: ignore


@persistent
def _after_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if (Sky.fireworks or Pool.lamps) and not is_paused():
        with paused():
            if depsgraph.mode == "VIEWPORT":  # a render must not gain or lose objects
                _fit(scene)
            if Pool.lamps:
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
    Pool.lamps = []


HANDLERS = (
    *((name, _after_update) for name in ("frame_change_post", "depsgraph_update_post")),
    ("render_init", _before_render),
    *((f"{event}_{when}", _on_new_data) for event in ("load", "undo", "redo") for when in ("pre", "post")),
)

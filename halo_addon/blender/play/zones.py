"""Halos' hover zones: what a ray meets first, and when an object is inside one."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Matrix, Vector

from ...core.errors import HaloError
from ...effects import features
from .. import properties, runtime
from ..authoring import keys
from ..handlers import Seen
from ..live import LiveEffect

Visible = Callable[[Object], bool]
MAX_SKIPS = 32  # surfaces that a ray may pass through on its way to one that counts
MAX_SUBSTEPS = 256


class Zone(NamedTuple):
    halo: Any
    to_world: Any  # from a sphere of radius 1, or from the mesh's own space
    mesh: Any  # the evaluated mesh object that stands in for the sphere, or None

    def contains(self, local: Vector) -> bool:
        if self.mesh is None:
            return local.length <= 1
        found, nearest, normal, _ = self.mesh.closest_point_on_mesh(local)
        return found and (local - nearest).dot(normal) <= 0


def _radius(live: LiveEffect, evaluated: Object | None = None) -> float:
    values = live.reader.read(evaluated) if evaluated else live.reader.values
    return values.zone_size * live.effect.hover_radius(values)


def zone_of(halo: Object, depsgraph: Depsgraph) -> Zone:
    evaluated = halo.evaluated_get(depsgraph)
    settings = properties.settings_of(evaluated)
    stand_in = settings.zone
    if stand_in is None:
        return Zone(halo, evaluated.matrix_world @ Matrix.Scale(_radius(runtime.live_of(halo), evaluated), 4), None)
    if stand_in.type == "MESH" and stand_in.is_evaluated and stand_in.data.polygons:
        return Zone(halo, stand_in.matrix_world.copy(), stand_in)
    low, high = Vector(stand_in.bound_box[0]), Vector(stand_in.bound_box[6])
    radius = max((high - low)[:]) / 2 or stand_in.empty_display_size
    return Zone(halo, stand_in.matrix_world @ Matrix.Translation((low + high) / 2) @ Matrix.Scale(radius, 4), None)


class Zones:
    """Every halo's zone, as arrays that are kept from one move of the pointer to the next."""

    def __init__(self) -> None:
        self.all: list[Zone] = []
        self._inputs: list[Any] = []
        self._updates, self._to_local = -1, np.zeros((0, 3, 4))

    def follow(self, depsgraph: Depsgraph) -> None:
        if self._updates == Seen.updates:
            return
        self._updates, halos = Seen.updates, [live for live in runtime.known() if live.effect.can(features.HOVER)]
        if len(halos) != len(self.all):
            self.all, self._inputs = [Zone(None, None, None)] * len(halos), [None] * len(halos)
            self._to_local = np.zeros((len(halos), 3, 4))
        for number, live in enumerate(halos):
            inputs = live, live.obj.matrix_world.copy(), _radius(live)
            has_object = properties.settings_of(live.obj).zone is not None
            if has_object or inputs != self._inputs[number]:
                self.all[number] = zone = zone_of(live.obj, depsgraph)
                self._to_local[number] = [row[:] for row in zone.to_world.inverted_safe()][:3]
                self._inputs[number] = None if has_object else inputs
        self._meshes = [number for number, zone in enumerate(self.all) if zone.mesh]

    def first_met(self, origin: Vector, direction: Vector, visible: Visible) -> tuple[Object, float] | None:
        start, heading = self._to_local @ np.array((*origin[:], 1.0)), self._to_local[..., :3] @ np.array(direction[:])
        pace = np.maximum((heading * heading).sum(axis=1), 1e-30)
        closest = -(start * heading).sum(axis=1) / pace
        miss = ((start + heading * closest[:, None]) ** 2).sum(axis=1)
        half = np.sqrt(np.maximum(1 - miss, 0) / pace)
        distances = np.where((miss < 1) & (closest + half > 0), np.maximum(closest - half, 0), np.inf)
        for number in self._meshes:
            zone = self.all[number]
            met, point, _, _ = zone.mesh.ray_cast(start[number].tolist(), heading[number].tolist())
            distances[number] = (zone.to_world @ point - origin).length if met else np.inf
        for number in np.argsort(distances)[: np.isfinite(distances).sum()].tolist():
            if visible(self.all[number].halo):
                return self.all[number].halo, float(distances[number])
        return None


def first_surface(depsgraph: Depsgraph, origin: Vector, direction: Vector, visible: Visible, limit: float = 1e9) -> Any:
    """The nearest solid surface that the view shows, as (object, point, face), or None. Sparks are not solid."""
    scene: Any = depsgraph.scene
    view_layer: Any = depsgraph.view_layer
    for _ in range(MAX_SKIPS):
        met, point, _, face, obj, _ = scene.ray_cast(depsgraph, origin, direction, distance=limit)
        if not met:
            break
        obj, effect = obj.original, properties.effect_of(obj.original)
        is_solid = obj.display_type not in ("WIRE", "BOUNDS") and (effect is None or effect.can(features.HITS))
        # An instanced object is not in the view layer itself; it is seen wherever its instancer is.
        if is_solid and (visible(obj) or obj.name not in view_layer.objects):
            return obj, point, face
        step = (point - origin).length + 1e-4 * max(point.length, 1)
        origin, limit = origin + direction * step, max(limit - step, 0)
    return None


def hovered(depsgraph: Depsgraph, zones: Zones, origin: Vector, direction: Vector, visible: Visible) -> Object | None:
    met = zones.first_met(origin, direction, visible)
    if met is None:
        return None
    halo, distance = met
    blocker = first_surface(depsgraph, origin, direction, visible, distance * 0.9999)
    return None if blocker and blocker[0] != properties.settings_of(halo).zone else halo


def key_from_objects(halo: Object, objects: Sequence[Object], scene: Scene) -> int:
    """Key `hover` over the scene's frames: on while any of the objects is in the zone. Returns the flips."""
    if not runtime.live_of(halo).effect.can(features.HOVER):
        raise HaloError(f"{halo.name!r} is not a halo, or any other effect that answers hover.")
    frames, samples = keys.scene_frames(scene), []
    with keys.visiting(scene) as visit:
        was: list[Vector] = []
        for before, frame in pairwise([frames[0], *frames]):
            depsgraph = visit(frame)
            zone = zone_of(halo, depsgraph)
            to_local = zone.to_world.inverted_safe()
            now = [to_local @ obj.evaluated_get(depsgraph).matrix_world.translation for obj in objects if obj != halo]
            samples += [(before + gone * (frame - before), on) for gone, on in _inside(zone, was or now, now)]
            was = now
    changes = keys.changes(samples)
    keys.write_switch(halo, "hover", changes, until=frames[-1])
    return len(changes) - 1


def _inside(zone: Zone, was: list[Vector], now: list[Vector]) -> Iterator[tuple[float, float]]:
    """Looks between two frames too, as often as it takes to catch a fast object."""
    size = max(max(map(abs, corner)) for corner in zone.mesh.bound_box) if zone.mesh else 1.0
    way = max(((end - start).length for start, end in zip(was, now, strict=True)), default=0)
    steps = min(max(math.ceil(2 * way / size), 1), MAX_SUBSTEPS)
    for gone in (step / steps for step in range(1, steps + 1)):
        yield gone, float(any(zone.contains(start.lerp(end, gone)) for start, end in zip(was, now, strict=True)))

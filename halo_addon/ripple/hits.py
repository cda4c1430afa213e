"""Makes hits: one at a time, as rain, and where animated objects strike."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise, zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Vector

from ..arrays import Array
from ..blender import properties, runtime
from ..blender.attributes import read_field, triangles_of
from ..blender.authoring import keys
from ..blender.context import current_context, fps_of, paused
from ..core.errors import HaloError, brief
from ..core.settings import check_all
from ..effects.features import HIT, HITS
from . import point_maths
from .mesh import anchors, rest
from .mesh.data import mesh_of
from .settings import MAX_AT_ONCE

if TYPE_CHECKING:
    from bpy.types import bpy_prop_collection_idprop

_FIELDS = (("place", 3), ("frame", 1), ("strength", 1), ("scale", 1))
RAIN = "Rain"
FAR_OFF = 0.25  # share of the target's size by which a hit may miss it
FULL_SIZE = 0.25  # diameter, in reaches, of an object whose impact has scale 1
MAX_STEPS = 400  # that an object is moved between two frames


def of(obj: Object) -> Any:
    if not runtime.live_of(obj).effect.can(HITS):
        raise HaloError(f"{obj.name!r} is not a ripple, and so has no hits.")
    # A script may have just transformed the mesh or given it a modifier, and be about to place a hit.
    anchors.follow(obj)
    if not obj.library:
        rest.attach(obj)
    return properties.settings_of(obj).hits


def item(obj: Object, index: object) -> Any:
    hits = of(obj)
    if not isinstance(index, int | np.integer) or not -len(hits) <= index < len(hits):
        raise HaloError(f"{obj.name!r} has {len(hits)} hits, and no hit {brief(index)}.")
    return hits[int(index)]


@contextmanager
def editing(obj: Object) -> Iterator[Any]:
    """Yields the hits, and updates the ripple once, however many change."""
    hits = of(obj)
    with paused():
        yield hits
    runtime.live_of(obj).redraw()


def read(hits: "bpy_prop_collection_idprop[Any]") -> Array:
    """A row for each hit: x, y, z, frame, strength and scale."""
    return np.hstack([read_field(hits, name, np.float32, width) for name, width in _FIELDS])


def append(
    hits: "bpy_prop_collection_idprop[Any]", rows: Array | Sequence[Sequence[float]], origins: Sequence[str] = ()
) -> None:
    """All at once, because setting one hit's property makes Blender evaluate the whole mesh again."""
    table, at = np.vstack([read(hits), np.reshape(rows, (-1, 6))]).astype(np.float32), 0
    for _, origin in zip_longest(rows, origins):
        hit = hits.add()
        if origin:
            hit.name = origin
    for name, width in _FIELDS:
        hits.foreach_set(name, table[:, at : at + width].ravel())
        at += width


def drop(obj: Object, origins: set[str]) -> None:
    """By starting again, as Blender takes the longer to remove one hit the more there are."""
    hits = properties.settings_of(obj).hits
    names = [hit.name for hit in hits]
    gone = np.array([name in origins for name in names], bool)
    # An override's first hits are its library's, and stay.
    linked: Any = obj.override_library and obj.override_library.reference
    fixed = len(properties.settings_of(linked).hits) if linked and properties.kind_of(linked) == "ripple" else 0
    if gone[:fixed].any():
        raise HaloError(f"Those hits of {obj.name!r} are linked from another file. Replace them there.")
    if gone.any():
        rows, kept = read(hits), fixed + np.flatnonzero(~gone[fixed:])
        hits.clear()
        append(hits, rows[kept], [names[index] for index in kept])


def _evaluated(obj: Object, depsgraph: Depsgraph) -> Any:
    evaluated = obj.evaluated_get(depsgraph)
    if not evaluated.is_evaluated:
        raise HaloError(f"{obj.name!r} is hidden or not in this scene, so its surface cannot be found.")
    if obj.mode == "EDIT":
        raise HaloError(f"{obj.name!r} is in Edit Mode.")
    if not mesh_of(evaluated).polygons:
        raise HaloError(f"{obj.name!r} has no faces.")
    return evaluated


def place_at(obj: Object, location: object, frame: float) -> Vector:
    """The rest place of the surface's nearest point to a world location at some frame."""
    try:
        point = Vector(np.asarray(location, float).reshape(3).tolist())
    except (TypeError, ValueError):
        point = Vector((math.nan,) * 3)
    if not all(map(math.isfinite, point[:])):
        raise HaloError(f"A location must be three numbers, not {brief(location)}.")
    scene = current_context().scene
    with keys.visiting(scene) as visit:
        evaluated = _evaluated(obj, visit(frame))
        found, local, _, face = evaluated.closest_point_on_mesh(evaluated.matrix_world.inverted_safe() @ point)
        miss, size = (
            (evaluated.matrix_world @ local - point).length if found else math.inf,
            max(evaluated.dimensions[:]),
        )
        if miss > FAR_OFF * size:
            raise HaloError(
                f"At frame {frame:g} that location is {miss:.3g} from the surface of {obj.name!r}; "
                f"a hit must be within {FAR_OFF * size:.3g} of it."
            )
        return rest.place_of(evaluated, face, local)


def add(obj: Object, location: object, **numbers: object) -> int:
    of(obj)
    checked = check_all(HIT, numbers)
    place = place_at(obj, location, checked["frame"])
    with editing(obj) as hits:
        append(hits, [(*place[:], checked["frame"], checked["strength"], checked["scale"])])
    return len(hits) - 1


def make_rain(obj: Object, scene: Scene) -> int:
    """Replace the rain with as much as the settings ask for: one loop of it, or the scene's frames."""
    settings, fps = properties.settings_of(obj), fps_of(scene)
    # Without a loop it starts a life early, so that it is already raining at the first frame.
    first = settings.start_frame - (0 if settings.loop else settings.life * fps)
    frames = settings.loop * fps or max(scene.frame_end - first, 0)
    count = round(settings.rain * frames / fps)
    if count > MAX_AT_ONCE:
        raise HaloError(f"That rain comes to {count:,} hits; the limit is {MAX_AT_ONCE:,} at a time.")
    evaluated = _evaluated(obj, current_context().evaluated_depsgraph_get())
    random = np.random.default_rng(settings.seed)
    corners = rest.points(mesh_of(evaluated))[triangles_of(mesh_of(evaluated))[1]]
    places = point_maths.rain(corners, count, random, np.array(rest.metric(obj, evaluated)))
    # One drop in each equal slice of time, so that there is never a long lull.
    times, sizes = (
        first + (np.arange(count) + random.random(count)) * frames / max(count, 1),
        random.uniform(0.55, 1, count),
    )
    with editing(obj) as hits:
        drop(obj, {RAIN})
        append(hits, np.column_stack([places, times, sizes, sizes]), [RAIN] * count)
    return count


class _Projectile:
    """A ball that is moved up to the surface in steps no longer than its distance from it, and so never skips it."""

    def __init__(self, obj: Object) -> None:
        self.obj, self._was = obj, None
        self._touching = self._is_inside = False

    def impacts(self, target: Object, depsgraph: Depsgraph) -> Iterator[tuple[float, int, Vector, float]]:
        """Since the last call: the share of the time gone, the face, the point on it, and the diameter."""
        evaluated, to_world = self.obj.evaluated_get(depsgraph), target.matrix_world
        centre = evaluated.matrix_world @ (sum(map(Vector, evaluated.bound_box), Vector()) / 8)
        # In the target's own space, so that a moving target can run into something still.
        start, end = self._was, to_world.inverted_safe() @ centre
        self._was, diameter = end, max(evaluated.dimensions[:])
        radius, least = max(diameter / 2, 0.002 * max(target.dimensions[:])), min(map(abs, to_world.to_scale()[:]))
        is_first, start = start is None, end if start is None else start
        gone, way = 0.0, (end - start).length
        for _ in range(MAX_STEPS if least else 0):
            here = start.lerp(end, gone)
            _, nearest, normal, face = target.closest_point_on_mesh(here)
            gap = (to_world.to_3x3() @ (nearest - here)).length - radius
            is_behind = (here - nearest).dot(normal) < 0
            if gap <= 0.02 * radius and not self._touching:
                self._touching = True
                if not is_first and not (is_behind and self._is_inside):  # the way out is no impact
                    yield gone, face, nearest, diameter
                self._is_inside = not is_behind
            elif gap > 0.2 * radius:
                self._touching, self._is_inside = False, self._is_inside and is_behind
            if gone == 1 or not way:
                break
            safe = (nearest - here).length - radius / least
            gone = min(
                gone + max(safe, 0.1 * radius / max(map(abs, to_world.to_scale()[:])), way / MAX_STEPS * 1.01) / way, 1
            )


def add_impacts(obj: Object, objects: Sequence[Object], scene: Scene) -> int:
    """Replace the hits of these objects with one for each time that they strike, over the scene's frames."""
    of(obj)
    projectiles, found = [_Projectile(each) for each in objects if each != obj], []
    reach = properties.settings_of(obj).reach
    with keys.visiting(scene) as visit:
        frames = keys.scene_frames(scene)
        for before, frame in pairwise([frames[0], *frames]):
            depsgraph = visit(frame)
            target = _evaluated(obj, depsgraph)
            for projectile in projectiles:
                for gone, face, point, diameter in projectile.impacts(target, depsgraph):
                    scale = min(max(diameter / (FULL_SIZE * reach), 0.2), 5) if diameter else 1.0
                    found.append(
                        (
                            before + gone * (frame - before),
                            rest.place_of(target, face, point),
                            projectile.obj.name,
                            scale,
                        )
                    )
    with editing(obj) as hits:
        drop(obj, {projectile.obj.name for projectile in projectiles})
        found.sort(key=lambda impact: impact[0])
        append(
            hits, [(*place[:], frame, 1, scale) for frame, place, _, scale in found], [impact[2] for impact in found]
        )
    return len(found)

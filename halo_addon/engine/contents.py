"""What a depsgraph holds for the engine, copied out of it."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from bpy.types import Depsgraph, Object

from ..blender.attributes import triangles_of
from . import background, particles, ripples
from .occluders import Occluder
from .particles import Particles


class Contents(NamedTuple):
    particles: dict[object, Particles]  # by a key that stays the same from one instant to the next
    ripples: list[Any]
    occluders: list[Occluder]


class Found(NamedTuple):
    """One instance of an evaluated object. Each of the last three may be None."""

    owner: Object  # the object itself, or its instancer
    key: object
    particles: Particles | None
    ripple: Any
    occluder: Occluder | None  # which the instances of a mesh share


def instances(
    depsgraph: Depsgraph, is_wanted: Callable[[Object, Object], bool], behind: tuple[float, ...] | None = None
) -> Iterator[Found]:
    """`is_wanted` is asked about each object and its owner. Only a whole picture, with its background `behind`,
    has occluders and holdouts.
    """
    read_once, meshes, layer = {}, {}, depsgraph.view_layer
    for instance in depsgraph.object_instances:
        obj: Any = instance.object
        owner: Any = instance.parent if instance.is_instance else obj
        if obj.type not in ("MESH", "POINTCLOUD") or not instance.show_self or not is_wanted(obj, owner):
            continue
        is_holdout = behind and (obj.is_holdout or owner.is_holdout or owner.original.holdout_get(view_layer=layer))
        shared, to_world = (obj.original.session_uid, obj.data.as_pointer()), instance.matrix_world.copy()
        if look := particles.look_of(obj):
            if shared not in read_once:
                read_once[shared] = particles.read(obj, look, to_world)
            if (each := read_once[shared]) and not is_holdout:
                place = instance.is_instance and instance.persistent_id[:]
                key = shared[0], owner.original.session_uid, place, particles.cast_of(each)
                yield Found(owner.original, key, each._replace(to_world=to_world), None, None)
        elif obj.type == "MESH" and obj.data.polygons:
            ripple, occluder = ripples.read(instance, behind), None
            if behind and not (ripple and ripple.is_see_through):
                occluder = meshes[shared[1]] = meshes.get(shared[1]) or Occluder(*triangles_of(obj.data), [])
                occluder.placements.append(to_world)
            yield Found(owner.original, None, None, None if is_holdout else ripple, occluder)


def gathered(found: list[Found]) -> Contents:
    return Contents(
        {each.key: each.particles for each in found if each.particles},
        [each.ripple for each in found if each.ripple],
        list({id(each.occluder): each.occluder for each in found if each.occluder}.values()),
    )


def read(depsgraph: Depsgraph, is_shown: Callable[[Object], bool] = lambda obj: True) -> Contents:
    """What a camera sees. `is_shown` is asked about each object, or for an instance about its instancer."""

    def is_seen(obj: Object, owner: Any) -> bool:
        is_visible = obj.visible_camera and owner.visible_camera and is_shown(owner)
        return is_visible and not owner.original.indirect_only_get(view_layer=depsgraph.view_layer)

    scene: Any = depsgraph.scene_eval
    return gathered(list(instances(depsgraph, is_seen, background.color(scene))))

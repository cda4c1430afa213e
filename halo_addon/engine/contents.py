"""What a depsgraph holds for the engine, copied out of it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from bpy.types import Depsgraph, Object

from ..blender.attributes import triangles_of
from . import particles, ripples
from .occluders import Occluder
from .particles import Particles


class Contents(NamedTuple):
    particles: dict[object, Particles]  # by a key that stays the same from one instant to the next
    ripples: list[Any]
    occluders: list[Occluder]


def read(depsgraph: Depsgraph, is_shown: Callable[[Object], bool] = lambda obj: True) -> Contents:
    """`is_shown` is asked about each object, or for an instance about its instancer."""
    found, read_once, meshes = Contents({}, [], []), {}, {}
    layer = depsgraph.view_layer
    for instance in depsgraph.object_instances:
        obj: Any = instance.object
        owner: Any = instance.parent if instance.is_instance else obj
        if obj.type not in ("MESH", "POINTCLOUD") or not instance.show_self:
            continue
        if not (obj.visible_camera and owner.visible_camera and is_shown(owner)):
            continue
        if owner.original.indirect_only_get(view_layer=layer):
            continue
        is_holdout = obj.is_holdout or owner.is_holdout or owner.original.holdout_get(view_layer=layer)
        shared, to_world = (obj.original.session_uid, obj.data.as_pointer()), instance.matrix_world.copy()
        if effect := particles.effect_of(obj):
            if shared not in read_once:
                read_once[shared] = particles.read(obj, effect, to_world)
            if read_once[shared] and not is_holdout:
                key = shared[0], owner.original.session_uid, instance.is_instance and instance.persistent_id[:]
                found.particles[key] = read_once[shared]._replace(to_world=to_world)
        elif obj.type == "MESH" and obj.data.polygons:
            if (ripple := ripples.read(instance)) and not is_holdout:
                found.ripples.append(ripple)
            if not (ripple and ripple.is_see_through):
                if shared[1] not in meshes:
                    meshes[shared[1]] = Occluder(*triangles_of(obj.data), [])
                meshes[shared[1]].placements.append(to_world)
    return found._replace(occluders=list(meshes.values()))

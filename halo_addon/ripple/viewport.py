"""Finds the ripples to draw in Solid and Wireframe mode, which draw no materials."""

from typing import TYPE_CHECKING, Any

from bpy.types import Depsgraph, Object

from ..blender import properties
from ..effects.features import HITS

if TYPE_CHECKING:
    from .gpu.ripple import Ripple


def lit_ripples(depsgraph: Depsgraph) -> list[tuple[Object, "Ripple"]]:
    """Each with the object that places it."""
    from .gpu import ripple

    found = []
    for instance in depsgraph.object_instances:
        obj: Any = instance.object
        if obj.type == "MESH" and obj.mode != "EDIT" and properties.can(obj, HITS) and obj.data.polygons:
            owner: Any = instance.parent if instance.is_instance else obj
            if instance.show_self and isinstance(each := ripple.read(instance), ripple.Ripple):
                found.append((owner.original, each))
    return found

"""Proves that something is the same at every frame. What is not on a list here is taken to move."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import ID, FCurve, Object, PoseBone, bpy_struct

from . import nla
from .readings import Follow, moves

_TRANSFORM = ("location", "rotation_", "scale", "delta_")
_SHAPE = ("pose", "modifiers", "data", "show_only_shape_key", "active_shape_key")
# Modifiers whose result depends only on their settings and on the objects that they point at.
_TIMELESS = (
    "ARMATURE", "ARRAY", "BEVEL", "BOOLEAN", "CAST", "CURVE", "DECIMATE", "EDGE_SPLIT", "HOOK", "LATTICE", "MIRROR",
    "MULTIRES", "REMESH", "SCREW", "SHRINKWRAP", "SIMPLE_DEFORM", "SKIN", "SMOOTH", "SOLIDIFY", "SUBSURF",
    "TRIANGULATE", "WEIGHTED_NORMAL", "WELD", "WIREFRAME",
)  # fmt: skip


def curves_of(block: ID) -> list[FCurve]:
    animation = getattr(block, "animation_data", None)
    return nla.all_curves(animation) if animation else []


def _is_keyed(block: ID, follow: Follow, prefixes: tuple[str, ...] = ("",)) -> bool:
    channels = {(curve.data_path, curve.array_index) for curve in curves_of(block)}
    return any(moves(follow(block, path, index)) for path, index in sorted(channels) if path.startswith(prefixes))


def is_constrained(subject: Object | PoseBone) -> bool:
    """Whether more than its channels and its parent place an object or a bone."""
    return bool(subject.constraints or getattr(subject, "rigid_body", None))


def has_plain_parent(obj: Object) -> bool:
    """Whether it takes just its parent's matrix, and nothing from a bone, a vertex or a path."""
    return obj.parent_type == "OBJECT" and not getattr(obj.parent and obj.parent.data, "use_path", False)


def stays_put(obj: Any, follow: Follow, bone: str = "", seen: tuple[ID, ...] = ()) -> bool:
    """Whether an object, or one of its bones, keeps its place in the world."""
    if not isinstance(obj, Object):
        return True
    if bone and obj.pose:
        return is_still(obj, follow, seen)
    if is_constrained(obj) or _is_keyed(obj, follow, _TRANSFORM):
        return False
    return stays_put(obj.parent, follow, "", seen) if has_plain_parent(obj) else is_still(obj.parent, follow, seen)


def is_still(block: Any, follow: Follow, seen: tuple[ID, ...] = ()) -> bool:
    """Whether a data-block never changes. For an object, that means its place and its shape."""
    if block is None or block in seen:
        return True
    if isinstance(block, bpy.types.Collection | bpy.types.CacheFile | bpy.types.Volume):
        return False
    seen = (*seen, block)
    if not isinstance(block, Object):
        return not _is_keyed(block, follow) and all(is_still(each, follow, seen) for each in shapers(block))
    if any(map(is_constrained, block.pose.bones if block.pose else ())) or block.type in ("META", "GREASEPENCIL"):
        return False
    if any(modifier.type not in _TIMELESS for modifier in block.modifiers) or _is_keyed(block, follow, _SHAPE):
        return False
    parts = (block.data, *(each for modifier in block.modifiers for each in shapers(modifier)))
    return stays_put(block, follow, "", seen) and all(is_still(each, follow, seen) for each in parts)


def shapers(struct: bpy_struct) -> Iterator[ID]:
    """The objects, collections and shape keys that it points at."""
    for definition in struct.bl_rna.properties:
        is_link = definition.type == "POINTER" and (not definition.is_readonly or definition.identifier == "shape_keys")
        value = getattr(struct, definition.identifier) if is_link else None
        if isinstance(value, Object | bpy.types.Key | bpy.types.Collection):
            yield value

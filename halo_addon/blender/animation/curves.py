"""One F-curve as a track."""

import math
from collections.abc import Hashable
from functools import partial

import numpy as np
from bpy.types import FCurve, bpy_prop_collection, bpy_struct

from ...timeline.history import Track

_KEY_FIELDS = (("co", 2), ("handle_left", 2), ("handle_right", 2), ("interpolation", 1))
_EASING_FIELDS = ("easing", "back", "amplitude", "period")
_BEZIER = 2  # interpolation modes above this one are easing equations


def track(curve: FCurve | None) -> Track | None:
    if curve is None or curve.mute or curve.is_empty or (curve.group and curve.group.mute):
        return None
    endless = curve.modifiers or curve.extrapolation != "CONSTANT"
    first, last = (-math.inf, math.inf) if endless else curve.range()[:]
    return Track(curve.evaluate, first, last, stamp(curve), partial(_bounds, curve))


def _bounds(curve: FCurve) -> tuple[float, float]:
    """Between two keys, a curve stays within their handles. Easing equations and modifiers may not."""
    keys = curve.keyframe_points
    if (
        curve.modifiers
        or curve.extrapolation != "CONSTANT"
        or not keys
        or max(_read(keys, "interpolation", 1)) > _BEZIER
    ):
        return -math.inf, math.inf
    heights = np.frombuffer(b"".join(_read(keys, *field) for field in _KEY_FIELDS[:3]), np.float32)[1::2]
    return float(heights.min()), float(heights.max())


def stamp(curve: FCurve) -> Hashable:
    keys = curve.keyframe_points
    parts = [_read(keys, name, width) for name, width in _KEY_FIELDS]
    if keys and max(parts[-1]) > _BEZIER:
        parts += [_read(keys, name, 1) for name in _EASING_FIELDS]
    if curve.sampled_points:
        parts.append(_read(curve.sampled_points, "co", 2))
    return *parts, curve.extrapolation, *[_struct_stamp(modifier) for modifier in curve.modifiers]


def _read(points: bpy_prop_collection, name: str, width: int) -> bytes:
    is_enum = name in ("interpolation", "easing")
    buffer = np.empty(len(points) * width, np.int32 if is_enum else np.float32)
    points.foreach_get(name, buffer)
    return buffer.tobytes()


def _struct_stamp(struct: bpy_struct) -> Hashable:
    parts = []
    for definition in struct.bl_rna.properties:
        value = getattr(struct, definition.identifier)
        if definition.type == "COLLECTION":
            parts.append(tuple(_struct_stamp(item) for item in value))
        elif definition.type != "POINTER":
            parts.append(tuple(value) if getattr(definition, "is_array", False) else value)
    return tuple(parts)

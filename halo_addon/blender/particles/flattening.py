"""Keeps a point cloud safe from a scale of 0, on which Cycles crashes, as it cannot invert the object's matrix.

The object's own scale is kept a hair above flat, so the points still show. Whatever else collapses it, a parent
or a driver, is met by a modifier that hides the points for that frame, and needs no Python.
"""

from collections.abc import Iterable
from typing import Any

import bpy

from .. import compat
from ..nodes import modifiers
from ..nodes.graph import Graph, new_tree

MARK = "halo_fx_collapsed"
# Of the longest axis. Rays miss the points below the first, and without Embree some do even at the second.
FLAT, THIN = 2e-5, 0.02


def guard(obj: bpy.types.Object) -> None:
    animation = obj.animation_data
    keyed = _of_scale(compat.curves(animation.action, animation) or ()) if animation else {}
    driven = _of_scale(animation.drivers) if animation else {}
    has_strips = bool(animation and animation.nla_tracks)
    for axis in {0, 1, 2} - driven.keys():
        longest = max(map(abs, obj.scale[:]))
        if axis in keyed:
            _limit(keyed[axis], obj, keyed)
        elif abs(obj.scale[axis]) < FLAT * longest and not has_strips:
            obj.scale[axis] = THIN * longest
    if _may_collapse(obj):
        modifiers.attach(obj, MARK, _build)
    else:
        modifiers.detach(obj, MARK)


def _may_collapse(obj: bpy.types.Object) -> bool:
    """Under a parent that keeps its scale, such as a show's handle, thousands of shells go without the modifier."""
    animation = obj.animation_data
    curves = (*(compat.curves(animation.action, animation) or ()), *animation.drivers) if animation else ()
    if _of_scale(curves) or (animation and animation.nla_tracks) or obj.constraints or obj.parent_type != "OBJECT":
        return True
    is_flat = abs((obj.matrix_parent_inverse @ obj.matrix_basis).determinant()) < 1e-12
    return is_flat or (obj.parent is not None and _may_collapse(obj.parent))


def _of_scale(curves: Iterable[bpy.types.FCurve]) -> dict[int, bpy.types.FCurve]:
    """By axis. Those of the delta scale come after the first three."""
    first = {"scale": 0, "delta_scale": 3}
    return {first[curve.data_path] + curve.array_index: curve for curve in curves if curve.data_path in first}


def _limit(curve: bpy.types.FCurve, obj: bpy.types.Object, keyed: dict[int, bpy.types.FCurve]) -> None:
    """A curve that is keyed flat gets a Limits modifier, which leaves its keys as they are."""
    keys = [point.co[:] for point in curve.keyframe_points]
    frame, lowest = min(keys, key=lambda key: key[1], default=(0, 1))
    longest = max(abs(keyed[axis].evaluate(frame) if axis in keyed else obj.scale[axis]) for axis in range(3))
    if 0 <= lowest < FLAT * longest and not any(modifier.type == "LIMITS" for modifier in curve.modifiers):
        limits: Any = curve.modifiers.new("LIMITS")
        limits.use_min_y, limits.min_y = True, THIN * longest


def _build() -> bpy.types.NodeTree:
    graph = Graph(new_tree("Halo FX Zero Scale", "Geometry"))
    given, output = graph.interface({"Geometry": "Geometry"}, {"Geometry": "Geometry"})
    placed = graph.node("GeometryNodeObjectInfo", {"Object": graph.node("GeometryNodeSelfObject")[0]})
    volume = graph.math("ABSOLUTE", graph.node("FunctionNodeMatrixDeterminant", {0: placed["Transform"]})[0])
    x, y, z = graph.split(placed["Scale"])
    # Under a flat parent, a turned object has three axes of some length, all in one plane.
    has_volume = graph.math("GREATER_THAN", volume, graph.math("ABSOLUTE", x * y * z) * 1e-6 + 1e-24)
    switch = graph.node("GeometryNodeSwitch", {"Switch": has_volume, "True": given[0]}, input_type="GEOMETRY")
    graph.feed(output.inputs[0], switch[0])
    graph.arrange()
    return graph.tree

"""What a bake depends on outside its own settings: drivers' targets, the camera, and the way its object is turned.

These are described and not played, so an edit at any frame is noticed at once. When in doubt, more is described.
"""

import re
from collections.abc import Iterable
from typing import Any

import bpy

from .. import compat
from ..nodes import shading
from . import curves

_TURNING = (
    *("rotation_mode", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale"),
    *("delta_rotation_euler", "delta_rotation_quaternion", "delta_scale"),
)
TRANSFORM = (*_TURNING, "location", "delta_location", "parent_type", "parent_bone", "parent_vertices")
_ONLY_SHOWN = {"name", "active", "is_active", "select", "show_expanded", "is_valid", "strip_time"}
# Worked out by Blender, and so different at each frame.
_DERIVED = re.compile(r"frame_current|frame_float|frame_subframe|matrix|dimensions|bound_box|\.(head|tail|center)")


class Upstream:
    def __init__(self) -> None:
        self.facts: list[object] = []  # the same at any frame, and in any session
        self.blocks: set[int] = set()  # by session_uid: an edit to one of these may change the facts
        self._described: set[object] = set()

    def add_drivers(self, obj: bpy.types.Object, prefix: str) -> None:
        """What the drivers read whose paths start so."""
        for curve in obj.animation_data.drivers if obj.animation_data else ():
            if curve.data_path.startswith(prefix) and not curve.mute:
                self._driver(curve)

    def add_cameras(self, scene: bpy.types.Scene) -> None:
        self.blocks.add(scene.session_uid)
        cuts = sorted((marker for marker in scene.timeline_markers if marker.camera), key=lambda marker: marker.frame)
        self.facts += [marker.frame for marker in cuts]
        for camera in [marker.camera for marker in cuts] or [scene.camera]:
            self.add_turning(camera)

    def add_turning(self, obj: bpy.types.Object | None) -> None:
        """Leaves out where the object is, unless that can turn it."""
        if obj is None:
            return
        if obj.constraints or obj.rigid_body or obj.parent_type != "OBJECT":
            self._block(obj)
            return
        self._struct(obj, _TURNING, self._animation(obj, _TURNING))
        if obj.parent:
            self._numbers(part for row in obj.matrix_parent_inverse.to_3x3() for part in row[:])
            self.add_turning(obj.parent)

    def _numbers(self, numbers: Iterable[float]) -> None:
        self.facts.append([round(number, 5) + 0.0 for number in numbers])

    def _block(self, block: Any) -> set[tuple[str, int]]:
        """All that can move a data-block. Returns its animated channels."""
        if block is None or block.session_uid in self._described:
            return channels(block)
        self._described.add(block.session_uid)
        animated = self._animation(block, ("",))
        if isinstance(block, bpy.types.Object):
            self._numbers(part for row in block.matrix_parent_inverse for part in row[:])
            for owner in (block, *(block.pose.bones if block.pose else ())):
                self._struct(owner, TRANSFORM, animated)
                for constraint in owner.constraints:
                    self._struct(constraint, None, animated)
            self._block(block.parent)
            self._block(block.data)
        elif isinstance(block, bpy.types.Curve):  # which may be a path to follow
            for point in (point for spline in block.splines for point in (*spline.points, *spline.bezier_points)):
                self._numbers(point.co[:])
        return animated

    def _animation(self, block: Any, prefixes: tuple[str, ...]) -> set[tuple[str, int]]:
        self.blocks.add(block.session_uid)
        data = getattr(block, "animation_data", None)
        for user in _action_users(data):
            if found := [curve for curve in _curves(user) if curve.data_path.startswith(prefixes)]:
                self.blocks.add(user.action.session_uid)
                self.facts += [(each.data_path, each.array_index, each.mute, curves.stamp(each)) for each in found]
                if user != data:
                    self.facts += [curves.stamp(curve) for curve in user.fcurves]
                    self._struct(user, {each.identifier for each in user.bl_rna.properties} - {"influence"}, set())
                elif data and data.nla_tracks:
                    self.facts.append((data.action_influence, data.action_blend_type, data.action_extrapolation))
        self.facts += [(layer.mute, layer.is_solo) for layer in (data.nla_tracks if data else ())]
        for curve in data.drivers if data else ():
            if curve.data_path.startswith(prefixes) and not curve.data_path.startswith(f'["{shading.PREFIX}'):
                self._driver(curve)
        return channels(block)

    def _driver(self, curve: bpy.types.FCurve) -> None:
        driver: Any = curve.driver
        self.facts.append((curve.data_path, curve.mute, driver.type, driver.expression, curves.stamp(curve)))
        for variable in driver.variables:
            for target in variable.targets:
                self.facts.append((variable.type, target.data_path, target.bone_target))
                self.facts.append((target.transform_type, target.transform_space, target.rotation_mode))
                if variable.type == "SINGLE_PROP" and target.id:
                    self._property(target.id, target.data_path)
                else:
                    self._block(target.id)

    def _property(self, block: bpy.types.ID, path: str) -> None:
        try:
            value, found = block.path_resolve(path), block.path_resolve(re.sub(r"\[\d+\]$|\.[xyzw]$", "", path), False)
            owner, own_path = found.id_data, found.path_from_id()
        except (ValueError, AttributeError):
            return
        if _DERIVED.search(path):
            self._block(owner)
        elif own_path in {channel for channel, _ in channels(owner)}:
            if (owner.session_uid, own_path) not in self._described:  # drivers can run in a circle
                self._described.add((owner.session_uid, own_path))
                self._animation(owner, (own_path,))
        else:
            self.blocks.add(owner.session_uid)
            self.facts.append(value if isinstance(value, int | float | str) else None)

    def _struct(self, struct: Any, names: Iterable[str] | None, animated: set[tuple[str, int]]) -> None:
        """Properties at their defaults are left out, as a later Blender may add some."""
        for definition in struct.bl_rna.properties:
            name = definition.identifier
            if name in _ONLY_SHOWN or (names is not None and name not in names):
                continue
            value = getattr(struct, name)
            if name == "targets":
                for target in value:
                    self._struct(target, None, set())
            elif isinstance(value, bpy.types.Object):
                self._block(value)
            elif not definition.is_readonly and definition.type not in ("POINTER", "COLLECTION"):
                is_array = getattr(definition, "is_array", False)
                if is_array and definition.array_dimensions[1]:
                    value = [part for row in value for part in row]
                parts = (
                    zip(value, definition.default_array, strict=False) if is_array else [(value, definition.default)]
                )
                path = struct.path_from_id(name) if animated else ""
                self.facts += [
                    (name, index, sorted(part) if isinstance(part, set) else part)
                    for index, (part, default) in enumerate(parts)
                    if part != default and (path, index) not in animated
                ]


def _action_users(data: Any) -> list[Any]:
    """Animation data, and its NLA strips."""
    found = [strip for layer in data.nla_tracks for strip in layer.strips] if data else []
    for strip in found:
        found.extend(strip.strips)
    return [data, *found] if data else []


def _curves(user: bpy.types.AnimData | bpy.types.NlaStrip) -> Iterable[Any]:
    return compat.curves(user.action, user) or ()


def channels(block: bpy.types.ID | None) -> set[tuple[str, int]]:
    """Those that are animated."""
    data = getattr(block, "animation_data", None)
    found = [*(curve for user in _action_users(data) for curve in _curves(user)), *(data.drivers if data else ())]
    return {(curve.data_path, curve.array_index) for curve in found if not curve.mute}

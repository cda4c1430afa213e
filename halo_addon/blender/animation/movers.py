"""Describes all that can move an object: its keys, parents, constraints, bones and paths, and theirs in turn."""

import zlib
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ...timeline.expression import is_pure
from .. import compat
from . import stillness
from .upstream import TRANSFORM, Upstream, channels

_MOVING = ("location", "rotation_", "scale", "delta_", "constraints", "pose")
_IK = (
    *("ik_stretch", *(f"{name}_{axis}" for axis in "xyz" for name in ("lock_ik", "use_ik_limit"))),
    *(f"ik_{name}_{axis}" for axis in "xyz" for name in ("min", "max", "stiffness")),
)
_BONE = ("use_connect", "use_inherit_rotation", "inherit_scale", "use_local_location", "use_relative_parent")
_CURVE = (
    *("dimensions", "resolution_u", "twist_mode", "twist_smooth"),
    *("use_path", "use_path_follow", "use_path_clamp", "use_radius", "path_duration", "eval_time"),
)
_SPLINE = ("type", "use_cyclic_u", "use_endpoint_u", "use_bezier_u", "order_u", "resolution_u", "tilt_interpolation")
_READ_SURFACES = ("SHRINKWRAP", "GEOMETRY_ATTRIBUTE")
_SIMULATED = ("CLOTH", "SOFT_BODY", "DYNAMIC_PAINT", "FLUID", "EXPLODE", "PARTICLE_INSTANCE")


class Movers(Upstream):
    def __init__(self, placed: Sequence[bpy.types.Object] = (), shaped: Sequence[bpy.types.Object] = ()) -> None:
        """Of those that are `shaped`, all that can deform them too."""
        super().__init__()
        self.obstacle = ""  # why Blender could not tell where it was, other than by playing the scene
        for obj in (*placed, *shaped):
            self._block(obj)
        for obj in shaped:
            self._shape(obj)

    def _block(self, block: Any) -> set[tuple[str, int]]:
        if isinstance(block, bpy.types.Scene):
            self.obstacle = "a driver that moves it reads the scene's frame. Use the word 'frame' in its expression"
        if not isinstance(block, bpy.types.Object):
            return super()._block(block)
        if not self._is_new(block.session_uid):
            return channels(block)
        if block.rigid_body and block.rigid_body.type == "ACTIVE" and not _is_always_animated(block):
            self.obstacle = f"{block.name!r} is a rigid body. Use Object > Rigid Body > Bake to Keyframes"
        animated = self._animation(block, _MOVING)
        self._numbers(part for row in block.matrix_parent_inverse for part in row[:])
        for owner in (block, *(block.pose.bones if block.pose else ())):
            self._struct(owner, (*TRANSFORM, *_IK), animated)
            for constraint in owner.constraints:
                self._struct(constraint, None, animated)
                target = getattr(constraint, "target", None)
                if target and (constraint.type in _READ_SURFACES or getattr(constraint, "subtarget", "")):
                    self._shape(target)
        self._block(block.parent)
        if block.parent_type.startswith("VERTEX"):
            self._shape(block.parent)
        if block.type in ("ARMATURE", "CURVE"):
            self._shape(block)
        return animated

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._described
        self._described.add(key)
        return is_new

    def _shape(self, obj: Any) -> None:
        if obj is None or obj.data is None or not self._is_new(("shape", obj.session_uid)):
            return
        data, animated = obj.data, self._animation(obj, ("modifiers",))
        for modifier in obj.modifiers:
            self._struct(modifier, None, animated)
            for other in stillness.shapers(modifier):
                self._shape(other if isinstance(other, bpy.types.Object) else None)
            if tree := getattr(modifier, "node_group", None):
                self._nodes(modifier, tree, animated)
            if modifier.type in _SIMULATED or _has_simulation(getattr(modifier, "node_group", None)):
                self.obstacle = f"{obj.name!r} is simulated. Cache it to Alembic, and use that"
        animated = self._animation(data, ("",))
        if obj.type == "ARMATURE":
            self.facts.append(data.pose_position)
            for bone in data.bones:
                self._numbers((bone.length, *(part for row in bone.matrix_local for part in row[:])))
                self.facts.append([bone.parent and bone.parent.name, *(getattr(bone, name) for name in _BONE)])
        elif obj.type == "CURVE":
            self._struct(data, _CURVE, animated)
            for spline in data.splines:
                self._struct(spline, _SPLINE, set())
                for points in (spline.points, spline.bezier_points) if not _has_keyed_points(animated) else ():
                    for point in points:
                        handles = (getattr(point, name, ())[:] for name in ("handle_left", "handle_right"))
                        self._numbers((*point.co[:], point.tilt, point.radius, *sum(handles, ())))
        elif obj.type == "MESH":
            self._places(data.vertices)
        elif obj.type == "LATTICE":
            self._places(data.points, "co_deform")
        if keys := getattr(data, "shape_keys", None):
            animated = self._animation(keys, ("",))
            for key in keys.key_blocks:
                self._struct(key, ("value", "mute"), animated)
                self._places(key.data)

    def _nodes(self, modifier: Any, tree: Any, animated: set[tuple[str, int]]) -> None:
        """Its inputs and its keys, but not how it is wired."""
        self._animation(tree, ("",))
        keyed = {path for path, _ in animated}
        for item in tree.interface.items_tree:
            if getattr(item, "in_out", "") == "INPUT" and hasattr(item, "default_value"):
                value = compat.modifier_input(modifier, item.identifier)
                is_keyed = compat.modifier_input_path(modifier, item.identifier) in keyed
                if isinstance(value, bpy.types.Object):
                    self._block(value)
                    self._shape(value)
                elif not (is_keyed or isinstance(value, bpy.types.ID)):
                    self.facts.append(tuple(value) if hasattr(value, "__len__") else value)

    def _places(self, points: Any, name: str = "co") -> None:
        places = np.empty(3 * len(points), np.float32)
        points.foreach_get(name, places)
        self.facts.append(zlib.crc32(places.tobytes()))

    def _driver(self, curve: bpy.types.FCurve) -> None:
        super()._driver(curve)
        driver: Any = curve.driver
        names = [variable.name for variable in driver.variables]
        is_python = driver.type == "SCRIPTED" and driver.expression and not driver.is_simple_expression
        if not curve.mute and is_python and not is_pure(driver.expression, ["frame", *names]):
            self.obstacle = "a driver that moves it runs Python. Use Object > Animation > Bake Action"
        if any(each.type == "CONTEXT_PROP" for each in driver.variables) and not curve.mute:
            self.obstacle = "a driver that moves it reads the context. Use Object > Animation > Bake Action"


def _is_always_animated(obj: Any) -> bool:
    is_switched = any(curve.data_path == "rigid_body.kinematic" for curve in stillness.curves_of(obj))
    return obj.rigid_body.kinematic and not is_switched


def _has_keyed_points(animated: set[tuple[str, int]]) -> bool:
    return any(path.startswith("splines") for path, _ in animated)


def _has_simulation(tree: Any) -> bool:
    nodes = tree.nodes if tree else ()
    return any(node.type == "SIMULATION_OUTPUT" or _has_simulation(getattr(node, "node_tree", None)) for node in nodes)

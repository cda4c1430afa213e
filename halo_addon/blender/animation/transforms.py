"""A driver's Transform Channel over time. Blender reads it from a matrix, and so not always as it was keyed."""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from bpy.types import DriverTarget, Object, PoseBone
from mathutils import Euler, Matrix, Quaternion

from ...timeline.history import Track
from . import stillness
from .readings import Follow, Reading, combined, mapped, moves, stamp_of

_ORDERS = ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
_ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
_NO_DELTA = {
    "location": (0, 0, 0),
    "scale": (1, 1, 1),
    "rotation_euler": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
}


class _Basis:
    """The channels of an object or a bone."""

    def __init__(self, subject: Any, follow: Follow) -> None:
        self.subject, self._follow, self.mode = subject, follow, subject.rotation_mode
        self.rotation = _ROTATIONS.get(self.mode, "rotation_euler")

    def _read(self, name: str, index: int) -> Reading:
        found = self._follow(self.subject.id_data, self.subject.path_from_id(name), index)
        return getattr(self.subject, name)[index] if found is None else found

    def own(self, name: str, index: int) -> Reading:
        is_pinned = name == "location" and isinstance(self.subject, PoseBone) and self.subject.bone.use_connect
        return 0.0 if is_pinned else self._read(name, index)

    def delta(self, name: str, index: int) -> Reading:
        if name not in _NO_DELTA:  # axis and angle have no delta, so this is no turn about Y
            return float(index == 2)
        return self._read(f"delta_{name}", index) if isinstance(self.subject, Object) else _NO_DELTA[name][index]

    def is_upright(self, but_about: int | None = None) -> bool:
        """Whether it is never mirrored, and never turned, but perhaps by one Euler angle."""
        turns = [self.own(self.rotation, at) for at in range(3) if at != but_about]
        turns += [self.delta(self.rotation, at) for at in range(3)]
        return self.mode in _ORDERS and all(each == 0 for each in turns) and not self.may_be_mirrored()

    def may_be_mirrored(self) -> bool:
        scales = (read("scale", at) for read in (self.own, self.delta) for at in range(3))
        return any((each.bounds()[0] if isinstance(each, Track) else each) <= 0 for each in scales)

    def parts(self) -> list[Reading]:
        """In the order in which `matrix` takes their values."""
        widths = {self.rotation: 3 if self.mode in _ORDERS else 4, "location": 3, "scale": 3}
        return [
            read(name, at) for name, width in widths.items() for read in (self.own, self.delta) for at in range(width)
        ]

    def matrix(self, values: Iterator[float]) -> Matrix:
        turn, extra_turn = self._turn(values), self._turn(values)
        place, shift, scale, stretch = (list(islice(values, 3)) for _ in range(4))
        place = [a + b for a, b in zip(place, shift, strict=True)]
        size = Matrix.Diagonal([a * b for a, b in zip(scale, stretch, strict=True)])
        return Matrix.Translation(place) @ (extra_turn @ turn @ size).to_4x4()

    def _turn(self, values: Iterator[float]) -> Matrix:
        if self.mode in _ORDERS:
            return Euler(list(islice(values, 3)), self.mode).to_matrix()
        first, *axis = islice(values, 4)
        if self.mode == "QUATERNION":
            return Quaternion((first, *axis)).normalized().to_matrix()
        return Matrix.Rotation(first, 3, axis) if any(axis) else Matrix.Identity(3)


def channel(target: DriverTarget, follow: Follow) -> Reading | None:
    """None if more than channels and plain parents decide it."""
    obj = target.id
    if not isinstance(obj, Object):
        return None
    subject = obj.pose.bones.get(target.bone_target) if obj.pose and target.bone_target else obj
    chain = subject and _chain(subject, target.transform_space, follow)
    kind, _, axis = target.transform_type.partition("_")
    if not chain or (kind == "ROT" and target.rotation_mode not in ("AUTO", "QUATERNION", *_ORDERS)):
        return None
    if kind == "ROT" and any(basis.may_be_mirrored() for basis in chain):
        return None  # its angles are then half a turn off, in a direction that rounding errors decide
    pick, stamp = _picker(kind, axis, target.rotation_mode, chain[0].mode), (kind, axis, target.rotation_mode)
    is_alone = len(chain) == 1 and axis in "XYZ"
    if target.transform_space == "LOCAL_SPACE" and subject == obj and obj.parent is None:
        pick, stamp = _along_own_axes(pick), (*stamp, "LOCAL_SPACE")
        is_alone = is_alone and (kind == "SCALE" or (kind == "LOC" and chain[0].is_upright()))
    elif kind == "ROT":
        is_alone = is_alone and target.rotation_mode == "AUTO" and chain[0].is_upright(but_about="XYZ".index(axis))
    return _alone(chain[0], kind, "XYZ".index(axis)) if is_alone else _from_matrix(chain, pick, stamp)


def dimension(obj: Any, index: int, follow: Follow) -> Reading | None:
    """Of a mesh that keeps its shape. None for anything else."""
    if not isinstance(obj, Object) or obj.type != "MESH" or obj.modifiers or not stillness.is_still(obj.data, follow):
        return None
    chain, size = _chain(obj, "WORLD_SPACE", follow), obj.bound_box[6][index] - obj.bound_box[0][index]
    if not chain or stillness.stays_put(obj, follow):
        return obj.dimensions[index] if chain else None
    return _from_matrix(chain, lambda matrix, _: size * matrix.col[index].xyz.length, (index, size))


def _chain(subject: Any, space: str, follow: Follow) -> list[_Basis] | None:
    """The subject, and each parent that counts in this space."""
    if moves(follow(subject.id_data, subject.path_from_id("rotation_mode"), 0)):
        return None
    chain = [_Basis(subject, follow)]
    if space == "TRANSFORM_SPACE":
        return chain
    if stillness.is_constrained(subject):
        return None
    if isinstance(subject, PoseBone):
        below = (constraint.type for bone in subject.children_recursive for constraint in bone.constraints)
        is_posed = subject.id_data.data.pose_position == "POSE" and not {"IK", "SPLINE_IK"} & set(below)  # pyright: ignore
        return chain if space == "LOCAL_SPACE" and is_posed else None
    if subject.parent is None:
        return chain
    if not stillness.has_plain_parent(subject):
        return None
    if space == "LOCAL_SPACE":
        return chain
    parents = _chain(subject.parent, space, follow)
    return parents and chain + parents


def _alone(basis: _Basis, kind: str, index: int) -> Reading:
    """A channel that needs no matrix, and so is followed whatever animates the others."""
    if kind == "ROT":
        return basis.own(basis.rotation, index)
    name = "location" if kind == "LOC" else "scale"
    found, delta = basis.own(name, index), basis.delta(name, index)
    if delta != _NO_DELTA[name][index]:
        found = combined(sum if kind == "LOC" else math.prod, (found, delta), (kind, stamp_of(found), stamp_of(delta)))
    return found if kind == "LOC" else mapped(abs, found)


Pick = Callable[[Matrix, list[float]], float]  # is also given the values of the chain's parts


def _picker(kind: str, axis: str, wanted: str, own_mode: str) -> Pick:
    if axis == "AVG":
        return lambda matrix, _: math.cbrt(matrix.to_3x3().determinant())
    index = "WXYZ".index(axis) - 1
    if kind != "ROT":
        return lambda matrix, _: matrix[index][3] if kind == "LOC" else matrix.col[index].xyz.length

    def angle(matrix: Matrix, values: list[float]) -> float:
        if wanted == "QUATERNION":
            return matrix.to_quaternion()[index + 1]
        order: Any = wanted if wanted in _ORDERS else own_mode if own_mode in _ORDERS else "XYZ"
        angles = matrix.to_euler(order)
        if wanted == "AUTO" and own_mode in _ORDERS:
            angles.make_compatible(Euler(values[:3], order))
        return angles[index] if index >= 0 else 0.0

    return angle


def _along_own_axes(pick: Pick) -> Pick:
    """The local space of an object with no parent is the world's, turned as the object is."""
    return lambda matrix, values: pick(matrix.to_3x3().normalized().inverted_safe().to_4x4() @ matrix, values)


class Placement:
    """The matrix at the end of a chain, as a function of all of the chain's channels."""

    def __init__(self, chain: list[_Basis]) -> None:
        self._chain, self.parts = chain, [part for basis in chain for part in basis.parts()]
        self._inverses = [basis.subject.matrix_parent_inverse.copy() for basis in chain[:-1]]
        rows = tuple(row[:] for inverse in self._inverses for row in inverse)
        self.stamp = tuple(basis.mode for basis in chain), rows, *map(stamp_of, self.parts)

    def matrix(self, values: list[float]) -> Matrix:
        """`values` are those of the parts."""
        remaining = iter(values)
        matrix = self._chain[0].matrix(remaining)
        for parent, inverse in zip(self._chain[1:], self._inverses, strict=True):
            matrix = parent.matrix(remaining) @ inverse @ matrix
        return matrix


def placement(obj: Object, follow: Follow) -> Placement | None:
    """In the world. None if more than channels and plain parents decide it."""
    chain = _chain(obj, "WORLD_SPACE", follow)
    return Placement(chain) if chain else None


def _from_matrix(chain: list[_Basis], pick: Pick, stamp: tuple[Any, ...]) -> Reading:
    placed = Placement(chain)
    return combined(lambda values: pick(placed.matrix(values), values), placed.parts, (*stamp, *placed.stamp))

"""A driver as a track, where it is arithmetic on the frame and on properties that can be followed."""

import math
import re
from collections.abc import Callable
from typing import Any

from ...kernels.expression import formula, names_in
from ...kernels.history import Track
from . import curves
from .curves import Unfollowable

Follow = Callable[[Any, str, int], Track | None]

_COMBINE: dict[str, Callable[[list[float]], float]] = {
    "AVERAGE": lambda values: sum(values) / len(values),
    "SUM": sum,
    "MIN": min,
    "MAX": max,
}
_CHANNELS = {"LOC": "location", "SCALE": "scale", "ROT": "rotation_euler"}


def track(curve: Any, follow: Follow) -> Track | None:
    driver = curve.driver
    scripted = driver.type == "SCRIPTED"
    inputs = {variable.name: _variable(variable, follow) for variable in driver.variables}
    if scripted and "frame" in names_in(driver.expression):
        inputs.setdefault("frame", Track(lambda frame: frame))
    moving = [each for each in inputs.values() if isinstance(each, Track)]
    if not moving:
        return None
    if scripted and not driver.is_simple_expression:
        raise Unfollowable("its driver runs Python")
    if None in inputs.values():
        raise Unfollowable("its driver mixes animation with a distance or a world transform")
    combine = formula(driver.expression) if scripted else lambda known: _COMBINE[driver.type](list(known.values()))
    shaped = curve.keyframe_points or curve.modifiers

    def at(frame: float) -> float:
        value = combine({name: each.at(frame) if isinstance(each, Track) else each for name, each in inputs.items()})
        return curve.evaluate(value) if shaped else value

    stamps = tuple((name, each.stamp if isinstance(each, Track) else each) for name, each in inputs.items())
    first, last = min(each.first for each in moving), max(each.last for each in moving)
    return Track(at, first, last, (driver.type, driver.expression, stamps, curves.stamp(curve)))


def _variable(variable: Any, follow: Follow) -> Any:
    """A track; or a number that holds still; or None for something that holds still and is not read here."""
    target = variable.targets[0]
    if variable.type == "SINGLE_PROP":
        return _property(target.id, target.data_path, follow)
    if variable.type == "CONTEXT_PROP":
        raise Unfollowable("its driver reads the context")
    kind, _, axis = target.transform_type.partition("_")
    if variable.type == "TRANSFORMS" and target.id and axis in ("X", "Y", "Z"):
        bone = target.id.pose.bones.get(target.bone_target) if target.id.pose else None
        subject = bone or target.id
        is_world = target.transform_space == "WORLD_SPACE" and (bone or subject.parent)
        if target.transform_space == "TRANSFORM_SPACE" or not (subject.constraints or is_world):
            plain_rotation = subject.rotation_mode == "XYZ" and target.rotation_mode == "AUTO"
            if kind != "ROT" or plain_rotation:
                return _property(target.id, f"{subject.path_from_id(_CHANNELS[kind])}[{'XYZ'.index(axis)}]", follow)
    if any(_may_move(each.id) for each in variable.targets):
        raise Unfollowable("its driver reads a moving object's distance or world transform")
    return None


def _property(owner: Any, path: str, follow: Follow) -> Any:
    if owner is None:
        return 0.0
    if path.startswith("frame_") and hasattr(owner, "frame_current") and path not in ("frame_start", "frame_end"):
        return Track(math.floor if path == "frame_current" else float)
    indexed = re.fullmatch(r"(.*)\[(\d+)\]", path) or re.fullmatch(r"(.*)\.([xyz])", path)
    if indexed:
        found = follow(owner, indexed[1], int(indexed[2]) if indexed[2].isdigit() else "xyz".index(indexed[2]))
    else:
        found = follow(owner, path, 0)
    if "matrix" in path and _may_move(owner):
        raise Unfollowable("its driver reads a moving object's matrix")
    try:
        return found or float(owner.path_resolve(path))
    except (ValueError, TypeError):
        return None


def _may_move(obj: Any) -> bool:
    if obj is None:
        return False
    physical = getattr(obj, "constraints", None) or getattr(obj, "rigid_body", None)
    return bool(obj.animation_data or physical) or _may_move(getattr(obj, "parent", None))

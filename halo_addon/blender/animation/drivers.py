"""A driver over time, where it is arithmetic on the frame and on variables that can be followed."""

from collections.abc import Callable
from typing import Any

from bpy.types import DriverVariable, FCurve

from ...timeline.expression import formula, is_pure, names_in
from ...timeline.history import Track
from . import curves
from .readings import Reading, Unfollowable, combined, moves, single, stamp_of

_COMBINE: dict[str, Callable[[list[float]], float]] = {
    "AVERAGE": lambda values: sum(values) / len(values),
    "SUM": sum,
    "MIN": min,
    "MAX": max,
}


def reading(curve: FCurve, read: Callable[[DriverVariable], Reading | None]) -> Reading | None:
    """None if it holds still at a value that is not worked out here. `read` answers likewise for a variable."""
    driver: Any = curve.driver
    text = driver.expression if driver.type == "SCRIPTED" else ""
    inputs = {variable.name: read(variable) for variable in driver.variables}
    if "frame" in names_in(text):
        inputs.setdefault("frame", Track(float))
    is_python = bool(text) and not driver.is_simple_expression
    if is_python and not is_pure(text, inputs):
        raise Unfollowable("its driver runs Python")
    known = {name: each for name, each in inputs.items() if each is not None}
    obstacles = {
        "its driver runs Python": is_python,
        # Blender stops a driver at its first error, so its value depends on the frames visited so far.
        "its driver has an error": not (driver.is_valid and (text or (inputs and driver.type in _COMBINE))),
        "its driver mixes animation with a distance or a world transform": len(known) < len(inputs),
        "its driver's curve has modifiers and no keys": not _curve_can_be_asked(curve),
    }
    if reason := next((reason for reason, applies in obstacles.items() if applies), ""):
        if any(map(moves, inputs.values())):
            raise Unfollowable(reason)
        return None

    combine = formula(text) if text else lambda values: _COMBINE[driver.type](list(values.values()))
    shape = curve.evaluate if curve.keyframe_points or _modifiers(curve) else single
    stamps = tuple((name, stamp_of(each)) for name, each in known.items())
    return combined(
        lambda values: shape(combine(dict(zip(known, map(single, values), strict=True)))),
        list(known.values()),
        (driver.type, driver.expression, stamps, curves.stamp(curve)),
    )


def _modifiers(curve: FCurve) -> list[Any]:
    return [modifier for modifier in curve.modifiers if not modifier.mute]


def _curve_can_be_asked(curve: FCurve) -> bool:
    """With no keys, modifiers start from the driver's value, but from 0 in `evaluate`. A generator ignores both."""
    if curve.keyframe_points or not (modifiers := _modifiers(curve)):
        return True
    first = modifiers[0]
    is_generator = first.type in ("GENERATOR", "FNGENERATOR")
    return is_generator and not (first.use_additive or first.use_restricted_range or first.use_influence)

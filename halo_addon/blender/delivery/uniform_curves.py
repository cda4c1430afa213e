"""A baked effect's uniforms, as drivers of the frame. Those need no Python, and stay out of the user's action."""

from collections.abc import Mapping, Sequence
from typing import Any

import bpy
import numpy as np

from ..nodes import shading

Uniforms = Mapping[str, Sequence[float]]
OUTSIDE = 0.05  # frames from the bake's ends to the keys that hold the live values


def of(obj: bpy.types.Object) -> list[bpy.types.FCurve]:
    drivers = obj.animation_data.drivers if obj.animation_data else ()
    return [curve for curve in drivers if curve.data_path.startswith(f'["{shading.PREFIX}')]


def remove(obj: bpy.types.Object) -> None:
    animation: Any = obj.animation_data
    for curve in of(obj):
        animation.drivers.remove(curve)


def write(obj: bpy.types.Object, frames: Sequence[float], samples: Sequence[Uniforms]) -> None:
    """A curve for each number that changes."""
    for name in samples[0]:
        obj[shading.PREFIX + name] = [float(number) for number in samples[0][name]]
        for index, values in enumerate(np.array([sample[name] for sample in samples], float).T):
            steps = np.abs(np.diff(values))
            if steps.any():
                # A phase that wraps round must not be blended back through its whole cycle.
                is_smooth = np.append(steps < 4 * np.median(steps[steps > 0]), True)
                _add(obj, name, index, np.column_stack([frames, values]), is_smooth)


def hold_outside(obj: bpy.types.Object, first: float, last: float, baked: Uniforms, live: Uniforms) -> None:
    """Give the live values before and after the bake. Its own frames stay right, whenever the file is saved."""
    for name, numbers in live.items():
        for index, (usual, number) in enumerate(zip(baked.get(name, numbers), numbers, strict=True)):
            curve: Any = obj.animation_data and obj.animation_data.drivers.find(
                f'["{shading.PREFIX}{name}"]', index=index
            )
            if not curve and number != usual:
                curve = _add(obj, name, index, np.array([(first, usual), (last, usual)]), np.ones(2))
            for frame in (first - OUTSIDE, last + OUTSIDE) if curve else ():
                curve.keyframe_points.insert(frame, number).interpolation = "LINEAR"


def _add(obj: bpy.types.Object, name: str, index: int, keys: np.ndarray, is_smooth: np.ndarray) -> Any:
    curve: Any = obj.driver_add(f'["{shading.PREFIX}{name}"]', index)
    curve.driver.type, curve.driver.expression, curve.extrapolation = "SCRIPTED", "frame", "CONSTANT"
    for modifier in curve.modifiers[:]:
        curve.modifiers.remove(modifier)
    points = curve.keyframe_points
    points.clear()
    points.add(len(keys))
    points.foreach_set("co", keys.astype(np.float32).ravel())
    points.foreach_set("interpolation", is_smooth.astype(np.int32))
    curve.update()
    return curve

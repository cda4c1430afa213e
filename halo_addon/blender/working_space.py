"""Colours in presets and scripts are Rec.709. A scene may work in another space, such as ACEScg."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from mathutils import Color, Matrix, Vector

from ..arrays import Array
from ..core import settings as declared
from ..core.color import RGB
from ..core.effect import Effect


def from_rec709() -> Matrix | None:
    """None where the scene works in Rec.709 itself, so that colours stay exact."""
    primaries = [Color(row[:]).from_rec709_linear_to_scene_linear()[:] for row in Matrix.Identity(3)]
    return None if np.allclose(primaries, np.eye(3), atol=2e-3) else Matrix(primaries).transposed()


def mean_weights() -> tuple[float, ...]:
    """Of the scene's channels, for the mean that a colour has in Rec.709."""
    return (Vector((1 / 3,) * 3) @ (from_rec709() or Matrix.Identity(3)).inverted())[:]


def to_scene(color: RGB, backward: bool = False) -> RGB:
    matrix = from_rec709()
    if matrix is None:
        return color
    red, green, blue = (max(part, 0.0) for part in ((matrix.inverted() if backward else matrix) @ Vector(color))[:])
    return red, green, blue


def settings_to_scene(effect: Effect, settings: Mapping[str, Any], backward: bool = False) -> dict[str, Any]:
    converted = dict(settings)
    for setting in (each for each in effect.settings if each.name in settings):
        if isinstance(setting, declared.Color):
            converted[setting.name] = to_scene(settings[setting.name], backward)
        elif isinstance(setting, declared.Gradient):
            converted[setting.name] = tuple((at, to_scene(color, backward)) for at, color in settings[setting.name])
    return converted


def pixels_to_scene(pixels: Array, backward: bool = False) -> None:
    """In place. A fourth channel stays as it is."""
    if matrix := from_rec709():
        for row in pixels:
            row[:, :3] = np.einsum("pi,ji->pj", row[:, :3], np.array(matrix.inverted() if backward else matrix))

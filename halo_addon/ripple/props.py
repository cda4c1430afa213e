"""The surfaces on which the presets are shown, as arithmetic that becomes both nodes and GLSL.

Each is a colour for a place, a normal and the direction to the eye. What it mirrors is painted into it, so it needs
no lamp and no world, has no noise, and looks the same in all three engines.
"""

from collections.abc import Callable
from typing import Any

from .light import MeshShading

MARK = "halo_fx_prop"  # on a material: which of them it is


def _mix(one: Any, other: Any, share: Any) -> Any:
    return (1 - share) * one + share * other


def _mirrored(shading: MeshShading, normal: Any, to_eye: Any) -> tuple[Any, Any]:
    """The direction that water shows, and the share of its light that it reflects."""
    facing = shading.vector("DOT_PRODUCT", normal, to_eye)
    grazing = shading.math("MINIMUM", shading.math("MAXIMUM", 1 - facing, 0), 1)
    return normal * (facing * 2) - to_eye, shading.math("POWER", grazing, 5) * 0.98 + 0.02


def _sphere(shading: MeshShading, place: Any, normal: Any, to_eye: Any) -> Any:
    """Dark and glossy, under a soft lamp."""
    way, share = _mirrored(shading, normal, to_eye)
    lamp = (-0.5, -0.35, 0.79)
    lit = shading.smoothstep(shading.vector("DOT_PRODUCT", normal, lamp), -0.5, 1.2)
    gleam = shading.math("POWER", shading.smoothstep(shading.vector("DOT_PRODUCT", way, lamp), 0.5, 1.1), 6)
    return (lit * lit * 0.022 + gleam * 0.1 + share * 0.1) * (0.25, 0.5, 1)


def _swell(shading: MeshShading, place: Any) -> Any:
    """The slight tilt that keeps water from being a perfect mirror."""
    tilt = shading.noise_at(place * (1, 2.5, 0), 9.0, 0, 0) - 0.5
    return tilt * (0.012, 0.035, 0)


def _pond(shading: MeshShading, place: Any, normal: Any, to_eye: Any) -> Any:
    way, share = _mirrored(shading, normal + _swell(shading, place), to_eye)
    east, _, up = shading.split(way)
    clouds = shading.smoothstep(shading.noise_at(way * (1, 1, 2.4), 3.6, 3, 0.55), 0.43, 0.66)
    clear = _mix((1.5, 2.0, 2.5), (1.2, 3.0, 6.8), shading.smoothstep(up, 0.2, 0.75))
    sky = _mix(clear, (shading.math("MAXIMUM", up, 0) * 17 + 0.3) * (1, 0.98, 0.95), clouds)
    leaves = shading.noise_at(way, 9.0, 3, 0.7)
    crowns = east * east * 1.1 + east * 0.12 + leaves * 0.42 + 0.13  # the trees stand higher at either side
    trees = _mix((0.012, 0.03, 0.012), (0.42, 0.62, 0.1), shading.smoothstep(leaves, 0.42, 0.75))
    return _mix((0.004, 0.011, 0.007), _mix(trees, sky, shading.smoothstep(up - crowns, -0.016, 0.016)), share)


def _puddle(shading: MeshShading, place: Any, normal: Any, to_eye: Any) -> Any:
    x, y, _ = shading.split(place)
    grit = shading.noise_at(place, 170.0, 1, 0.7)
    height = shading.noise_at(place, 6.0, 2, 0.5) * 0.8 + x * x * 1.7 + y * y * 0.9 + grit * 0.1
    dry = shading.smoothstep(height, 0.64, 0.7)
    way, share = _mirrored(shading, normal + _swell(shading, place) * 0.25, to_eye)
    east, _, up = shading.split(way)
    clouds = shading.smoothstep(shading.noise_at(way * (1, 1, 3), 3.4, 2, 0.55), 0.4, 0.64)
    high = shading.smoothstep(up, 0.28, 0.62)
    sky = _mix(_mix((6.5, 3.4, 1.3), (2.6, 4.6, 8.5), high), _mix((2.2, 1.1, 0.9), (0.7, 0.9, 1.7), high), clouds)
    crowns = east * east * 1.3 - east * 0.3 + shading.noise_at(way, 12.0, 2, 0.75) * 0.4 + 0.13
    water = sky * (shading.smoothstep(up - crowns, -0.012, 0.012) * 0.97 + 0.03) * share
    # Wet stones glint, the more so as the road nears the water and the horizon.
    stones = shading.smoothstep(grit, 0.3, 0.85)
    glints = stones * stones * stones * share * (1.1 - shading.smoothstep(height, 0.62, 1.0) * 0.7)
    road = (stones * 0.016 + 0.004) * (1, 1, 1.15) + glints * (1.5, 1.35, 1.4)
    return _mix(water + stones * (0.008, 0.007, 0.006), road, dry)


PAINTS: dict[str, Callable[[Any, Any, Any, Any], Any]] = {"SPHERE": _sphere, "POND": _pond, "PUDDLE": _puddle}
WATERS = ("POND", "PUDDLE")

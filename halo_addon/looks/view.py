"""AgX and Filmic bleach bright colours and bend their hues. Under them, effects give light that allows for it.

A shader cannot know how bright its pixel will be, so each hue is turned by what suits a wide range of brightness.
"""

from typing import Any

from .hue_tables import TABLES
from .shading import Shading, Uniforms, Value

PURITY, DIMMING = 1.2, 0.55
KNOTS = (0.5, 0.85, 1.0)  # the shares of a hue's greatest saturation for which a table holds its turn
HOT = (3.0, 8.0)  # Filmic bends bright light so far that over these strengths another table takes over
BLACK = 0.0008  # sRGB is a power curve that starts from about this much light


def uniforms(view_transform: str) -> Uniforms:
    return {"view": (0, 0, view_transform == "Filmic", view_transform in ("AgX", "Filmic"))}


def _along(shading: Shading, value: Value, start: float, end: float) -> Any:
    return shading.math("MINIMUM", shading.math("MAXIMUM", (value - start) / (end - start), 0), 1)


def _mix(one: Value, other: Value, share: Value) -> Any:
    return one + (other - one) * share


def unbleached(shading: Shading, light: Value, is_filmic: Value) -> Any:
    math = shading.math
    _, saturation, value = shading.to_hsv(light)
    hue, _, _ = shading.to_hsv(shading.power(math("MAXIMUM", light / (value + 1e-20), BLACK), 1 / 2.4))  # as picked
    agx, filmic, hot = (shading.table(TABLES[name], hue) for name in ("AgX", "Filmic", "Hot Filmic"))
    heat = _along(shading, value, *HOT)
    *turns, purest = (_mix(a, _mix(b, c, heat), is_filmic) for a, b, c in zip(agx, filmic, hot, strict=True))
    share = math("MINIMUM", saturation * PURITY / purest, 1)
    turn = _mix(
        turns[0], _mix(turns[1], turns[2], _along(shading, share, *KNOTS[1:])), _along(shading, share, *KNOTS[:2])
    )
    dimmed = value * (1 - DIMMING * share)  # white needs no help
    return shading.from_hsv(math("FRACT", hue + turn - 0.5), share * purest, dimmed)

"""The order in which the places of a shape dissolve. It is run on arrays for particles, and as nodes for an object."""

from collections.abc import Callable, Sequence
from typing import Any

from ...core.effect import Values

Math = Callable[..., Any]  # an operation of Blender's Math node
SANDY = 0.1  # the share of the order that is each particle's own luck


def reached(values: Values) -> float:
    """Places whose order is below this have left."""
    return values.dissolve * (1 + values.dissolve_flight)


def order(
    math: Math, values: Values, place: Sequence[Any], middle: Sequence[Any], half: Sequence[Any], luck: Any
) -> Any:
    """From 0 to 1. `middle` and `half` are those of the box round the shape."""
    width = math("MAXIMUM", math("MAXIMUM", half[0], half[1]), math("MAXIMUM", half[2], 1e-9)) * 2
    x, y, z = inside = [(at - centre) / width for at, centre in zip(place, middle, strict=True)]
    rough = 1.0 if values.dissolve_front == "NOISE" else values.dissolve_roughness
    total = _swept(math, values, inside, middle, half, width) * (1 - rough) if rough < 1 else 0.0
    if rough:
        bend = math("SINE", (y + z) * 6.1 + x * 4.3 + 1.0)
        coarse = math("SINE", (x + y * 0.6) * 8.3 + bend * 2.0) + math("SINE", (z - y) * 9.7 - bend * 1.5 + 2.0)
        total = total + (coarse * 0.2 + math("SINE", (x - y + z) * 31.0 + coarse * 4.0) * 0.1 + 0.5) * rough
    return math("MINIMUM", math("MAXIMUM", total, 0.0), 1.0) * (1 - SANDY) + luck * SANDY


def _swept(math: Math, values: Values, inside: Sequence[Any], middle: Any, half: Any, width: Any) -> Any:
    def length(parts: Sequence[Any]) -> Any:
        return math("SQRT", sum(part * part for part in parts))

    if values.dissolve_front == "DIRECTION":
        ways = values.dissolve_direction
        depth = sum(side * abs(way) for side, way in zip(half, ways, strict=True)) * 2.0 / width + 1e-6
        return sum((at * way for at, way in zip(inside, ways, strict=True) if way), inside[0] * 0.0) / depth + 0.5
    start = [(at - centre) / width for at, centre in zip(values.dissolve_point, middle, strict=True)]
    farthest = length([math("ABSOLUTE", at) + side / width for at, side in zip(start, half, strict=True)]) + 1e-6
    return length([at - begin for at, begin in zip(inside, start, strict=True)]) / farthest

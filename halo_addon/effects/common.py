"""Settings that several effects share."""

from typing import Any

from ..core.effect import Values
from ..core.errors import HaloError
from ..core.settings import FAR as FAR
from ..core.settings import LAST_FRAME, Gradient, Integer, Number, Section, Setting, Use

MAX_COUNT = 20_000_000

MOTION, LOOK, INTERACTION, OUTPUT = Section.MOTION, Section.LOOK, Section.INTERACTION, Section.OUTPUT


def length(name: str, default: float, tip: str, soft: float, low: float = 0.0, **more: Any) -> Number:
    return Number(name, default, tip, low, FAR, (low, soft), "length", **more)


def seconds(name: str, default: float, tip: str, soft: float, low: float = 0.0, **more: Any) -> Number:
    more = {"section": MOTION, "use": Use.FIXED} | more
    return Number(name, default, tip, low, 3600, (low, soft), "seconds", **more)


def factor(name: str, default: float, tip: str, **more: Any) -> Number:
    return Number(name, default, tip, unit="factor", **more)


def frame(name: str, tip: str) -> Number:
    return Number(name, 1.0, tip, -LAST_FRAME, LAST_FRAME, section=MOTION, use=Use.FIXED, portable=False)


def count(default: int, tip: str = "Number of particles", low: int = 1, high: int = MAX_COUNT) -> Integer:
    return Integer("count", default, tip, low, high, (low, min(high, 200_000)), use=Use.LAYOUT)


def brightness(default: float) -> Number:
    tip = "Strength of the light. With Normal blend, particles keep their colour, and thin out below 0.5"
    return Number("brightness", default, tip, 0, 10_000, (0, 10), section=LOOK)


def gradient(colors: object, tip: str) -> Gradient:
    return Gradient("gradient", colors, tip, section=LOOK)


def twinkle(default: float) -> tuple[Setting, ...]:
    return (
        factor("twinkle", default, "How much each particle flickers. 0 is steady", section=LOOK),
        Number("twinkle_rate", 3.0, "Flickers a second", 0, 100, (0, 12), section=LOOK, use=Use.SUMMED),
    )


def limit_points(points: int, asked_by: str) -> None:
    if points > MAX_COUNT:
        raise HaloError(f"{asked_by} come to {points:,} points; the limit is {MAX_COUNT:,}.")


def limit_with_trails(values: Values) -> None:
    limit_points(values.count * (values.trail_steps + 1), "'count' and 'trail_steps'")


SEED = Integer("seed", 0, "Picks another random arrangement", 0, 2**31 - 1, use=Use.LAYOUT)
START_FRAME = frame("start_frame", "Frame at which the motion begins. A new effect takes the scene's first frame")
BURST_FRAME = frame("burst_frame", "Frame at which it bursts")
SPEED = Number(
    "speed", 1.0, "Pace of all motion. Key it to 0 to stop everything where it is",
    0, 1000, (0, 5), section=MOTION, use=Use.SUMMED,
)  # fmt: skip
SOFTNESS = factor("softness", 0.7, "0 draws each particle as a crisp disc, 1 as a soft glow", section=LOOK)

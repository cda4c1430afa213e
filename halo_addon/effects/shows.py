"""The options of a firework show."""

from collections.abc import Mapping
from typing import Any

from ..core.settings import Choice, Integer, Number, Text, Use, check_all, defaults
from .common import FAR, SEED, length, seconds

MAX_SHELLS = 5000
LEAD_IN = 1.0  # seconds before the first burst of an even show, for its rocket to climb
CLASSICS = tuple(f"firework/{name}" for name in ("peony", "chrysanthemum", "ring", "palm", "crossette", "willow"))

TIMINGS = (
    ("AUTO", "On the beats if there is a sound, and otherwise at an even interval"),
    ("INTERVAL", "At an even interval"),
    ("MARKERS", "On the timeline's markers"),
    ("BEATS", "On the beats of the sound"),
)
# The handle hands these on to each of its shells that has a setting of the same name.
SHARED = (
    Text("palette", "", "Colours for the stars to take, such as red, white, #2040FF. Empty leaves their own", use=Use.FIXED),
    Number("wind", 2.0, "Speed of the wind, as if the shells were full size", 0, 50, (0, 15), "speed", use=Use.FIXED),
    Number("wind_direction", 0.0, "Degrees from +X to where the wind blows", -360, 360, use=Use.FIXED),
    Number("smoke", 1.0, "How much smoke the shells leave. 0 is none", 0, 10, (0, 3), use=Use.FIXED),
)  # fmt: skip
SIZE = Number("size", 12.0, "Width of the sky. The whole show grows with it", 0.001, FAR, (1, 1000), "length", use=Use.FIXED)  # fmt: skip
HANDLE = (SIZE, *SHARED)
OPTIONS = (
    Choice("timing", "AUTO", "When the shells burst", TIMINGS),
    seconds("interval", 1.0, "Time between bursts at an even interval", 5, 0.01),
    Integer("every", 1, "Burst on every first, second, third... cue", 1, 64, (1, 8)),
    Integer(
        "shells", 0, "Number of shells. 0 is one for each beat, marker, picture or preset", 0, MAX_SHELLS, (0, 100)
    ),
    length("width", 12.0, "Width of the sky that the shells fill", 100),
    length("height", 6.0, "Usual height of a burst", 50),
    SEED,
)


def plan(options: Mapping[str, Any]) -> dict[str, Any]:
    return defaults(OPTIONS) | check_all(OPTIONS, options, "option")

"""The options of a firework show, and the settings of its handle."""

import os
from collections.abc import Mapping
from typing import Any

from ..core.errors import HaloError
from ..core.settings import LAST_FRAME, Choice, Integer, Number, Text, Use, check_all, defaults
from .common import FAR, SEED, length, seconds

MAX_SHELLS = 5000
LEAD_IN = 1.0  # seconds before the first burst of a show with no sound, for its rocket to climb
USUAL_SECONDS = 20.0


def _frame(name: str, tip: str) -> Integer:
    return Integer(name, 0, tip, 0, LAST_FRAME)


TIMINGS = (
    ("AUTO", "Build to a finale, on the sound if there is one. Or, given shells and no length, use an even interval"),
    ("INTERVAL", "One shell at a time, at an even interval"),
    ("MARKERS", "One shell on each of the timeline's markers"),
    ("BEATS", "One shell on each beat of the sound"),
    ("ACCENTS", "Build to a finale on the sound's sudden loud moments, for a sound that has no beat"),
)
TIMING = (
    Choice("timing", "AUTO", "When the shells burst", TIMINGS),
    Number("tempo", 0.0, "Beats a minute of the sound. 0 finds it", 0, 300),
    seconds("seconds", 0.0, "Time to the last burst of a show that builds with no sound", 180, title="Length"),
    seconds("finale", 0.0, "Length of the finale. 0 suits it to the show's length", 30),
    seconds("interval", 1.0, "Time between bursts at an even interval", 5, 0.01),
    Integer("every", 1, "Above 1, one shell bursts on every second, third... cue", 1, 64, (1, 8)),
    Integer("shells", 0, "Number of shells. 0 is as many as the timing calls for", 0, MAX_SHELLS, (0, 100)),
)
# The handle hands these on to each of its shells that has a setting of the same name.
SHARED = (
    Text(
        "palette",
        "",
        "Colours for the stars to take, such as red, white, #2040FF. Empty leaves their own",
        use=Use.FIXED,
    ),
    Number("wind", 2.0, "Speed of the wind, as if the shells were full size", 0, 50, (0, 15), "speed", use=Use.FIXED),
    Number("wind_direction", 0.0, "Degrees from +X to where the wind blows", -360, 360, use=Use.FIXED),
    Number("smoke", 1.0, "How much smoke the shells leave. 0 is none", 0, 10, (0, 3), use=Use.FIXED),
    Number("light", 1.0, "How strongly the bursts light the scene. 0 is not at all", 0, 1000, (0, 4), use=Use.FIXED),
)
SIZE = Number("size", 12.0, "Width of the sky. The whole show grows with it", 0.001, FAR, (1, 1000), "length")
HANDLE = (SIZE, *SHARED)
SKY = (
    length("width", 0.0, "Width of the sky that the shells fill. 0 is twice the height, or else 12 m", 1000),
    length("height", 0.0, "Usual height of a burst, to which the shells are sized. 0 is half the width", 500),
    *SHARED,
    SEED,
)
LOGO = Text("logo", "", "A picture's file, to draw in a clear sky", longest=4096)
HIGHLIGHTS = (
    _frame("countdown", "Frame at which a countdown reaches zero. 0 is no countdown"),
    Integer("countdown_from", 10, "First number of the countdown", 1, 60, title="From"),
    Text("word", "", "Words to write in a clear sky"),
    _frame("word_frame", "Frame at which the words burst. 0 is when the countdown ends, or else the show"),
    LOGO,
    _frame("logo_frame", "Frame at which the logo bursts. 0 is when the show ends"),
)
ENCODING = Text("encoding", "", "That of a cue sheet which is not UTF-8, such as cp1252, shift_jis or utf-16")
OPTIONS = (*TIMING, *SKY, *HIGHLIGHTS, ENCODING)


def plan(options: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: os.fspath(value) if isinstance(value, os.PathLike) else value for name, value in options.items()}
    chosen = defaults(OPTIONS) | check_all(OPTIONS, given, "option")
    if 0 < chosen["tempo"] < 30:
        raise HaloError(f"'tempo' must be from 30 to 300 beats a minute, or 0 to find it, not {chosen['tempo']:g}.")
    return chosen

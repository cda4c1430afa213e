"""Force-field ripples, and their hits."""

from dataclasses import replace

from ..core.effect import Effect, Values
from ..core.errors import HaloError
from ..core.settings import Choice, Color, Integer, Link, Number, Use
from ..effects import common, features
from ..effects.common import INTERACTION, LOOK, factor, length, seconds

LOOKS = (
    ("RING", "Rings of light over the object's own look"),
    ("SHIELD", "A transparent shield with a glowing rim, and hexagons that the rings light up"),
)
USUAL_SIZE = 2.0  # of the target that the default lengths suit
FITTED = ("reach", "width", "roughness", "hexagon_size")
MAX_AT_ONCE = 100_000  # hits that one call may make
MAX_RINGS = 10_000  # that may cross one spot at once
SPARK_LIFE = 0.7  # the longest, as a share of a ring's
SPARK_POINTS = 20  # in a spark's streak

_OF_SPARKS = {"section": INTERACTION, "use": Use.FIXED}
_SPARKS = (
    Integer("sparks", 0, "Sparks that each hit throws", 0, 10_000, (0, 200), **_OF_SPARKS),
    Color("spark_color", "#FF9A38", "Colour of the sparks", **_OF_SPARKS),
    Number("spark_reach", 0.7, "How far the fastest sparks fly, as a share of the reach", 0, 100, (0, 3), **_OF_SPARKS),
    Number("spark_fall", 0.25, "How far sparks sink, as a share of the reach", 0, 100, (0, 3), **_OF_SPARKS),
)


def limit_sparks(sparks: int, hits: int) -> None:
    common.limit_points(hits * sparks * SPARK_POINTS, f"The 'sparks' of {hits:,} hits at once")


def _limit(values: Values) -> None:
    limit_sparks(values.sparks, round(values.rain * values.life * SPARK_LIFE))
    if 0 < values.loop < values.life / MAX_RINGS:  # each hit comes again while its earlier rings still spread
        raise HaloError(
            f"A 'loop' of {values.loop:g} s is too short for a 'life' of {values.life:g} s: "
            f"each hit would have more than {MAX_RINGS:,} rings at once."
        )


RIPPLE = Effect(
    "ripple",
    "Ripple",
    (
        Link("target", None, "The mesh object that ripples", use=Use.FIXED, portable=False, stored=False),
        length("reach", 1.0, "How far a ring spreads", 10, 0.0001, use=Use.FIXED),
        length("width", 0.22, "Width of a ring", 2, 0.0001, use=Use.FIXED),
        length("roughness", 0.12, "How far noise frays a ring's edge", 1, use=Use.FIXED),
        Number("grain", 5.0, "Bumps of that noise in one reach", 0, 1000, (1, 30)),
        seconds("life", 1.0, "Time for which a ring spreads", 5, 0.01),
        replace(common.START_FRAME, tip="Frame at which the loop and the rain begin"),
        *features.LOOP.settings,
        Choice("look", "RING", "What is drawn on the surface", LOOKS, section=LOOK, use=Use.LAYOUT),
        Color("color", "#35A8FF", "Colour of the light", section=LOOK),
        common.brightness(2.5),
        Number(
            "bump", 0.0, "Steepness of the waves that bend the surface's own reflections, in Cycles and EEVEE",
            0, 100, (0, 3), section=LOOK,
        ),
        Number("waves", 4.0, "Bump: waves in the width of a ring", 0.5, 100, (1, 12), section=LOOK, use=Use.FIXED),
        Number("flash", 0.0, "Strength of the flash where a hit lands", 0, 100, (0, 3), section=LOOK, use=Use.FIXED),
        factor("surface", 0.0, "Shield: how much of the object's own look shows", section=LOOK),
        Number("rim", 0.5, "Shield: strength of the glow at the outline", 0, 100, (0, 3), section=LOOK),
        factor("hexagons", 0.9, "Shield: how much the rings keep to the hexagons' edges", section=LOOK),
        length("hexagon_size", 0.14, "Shield: width of a hexagon", 1, 0.0001, section=LOOK),
        *_SPARKS,
        Number(
            "rain", 0.0, "Hits a second that Make Rain lays down",
            0, 10_000, (0, 100), section=INTERACTION, use=Use.FIXED,
        ),
        replace(common.SEED, section=INTERACTION, use=Use.FIXED, tip="Picks another rain"),
    ),
    features=(features.HITS, features.LOOP),
    live="ripple.live.LiveRipple",
    limit=_limit,
    width=lambda values: 2 * values.reach,
)  # fmt: skip

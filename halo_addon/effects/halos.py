"""The three halos. They differ only in how a particle's radius moves."""

from collections.abc import Callable

from ..core.effect import ParticleEffect, Values, with_defaults
from ..core.errors import HaloError
from ..core.settings import Choice, Gradient, Integer, Number, Section, Setting, Use
from . import common, features, shapes
from .common import FAR, INTERACTION, LOOK, MOTION, factor, length, seconds

CROWD = 10_000  # particles, up to which none dims
DIRECTIONS = (
    ("BOTH", "Every other particle turns the other way"),
    ("ANTICLOCKWISE", "All turn anticlockwise, seen from above"),
    ("CLOCKWISE", "All turn clockwise, seen from above"),
)
COLOR_SOURCES = (
    ("RADIUS", "The gradient runs outward"),
    ("ANGLE", "The gradient runs round the ring"),
    ("RANDOM", "Each particle picks its own place in the gradient"),
)

SHARED: tuple[Setting, ...] = (
    common.count(10_000),
    common.SEED,
    length("inner_radius", 8.0, "Radius of the ring's inner edge", 30, use=Use.TRACED),
    length("outer_radius", 12.0, "Radius of the ring's outer edge", 30, use=Use.TRACED),
    length("thickness", 0.0, "Depth of the ring along its Z axis", 10, use=Use.TRACED),
    length("particle_size", 0.1, "Diameter of a particle", 0.5),
    factor("size_spread", 0.6, "How much sizes vary about that diameter"),
    common.START_FRAME,
    common.SPEED,
    Number(
        "orbit_speed", 1.0, "Degrees a second that the slowest tier turns",
        -36_000, 36_000, (-60, 60), section=MOTION, use=Use.SUMMED,
    ),
    Choice("direction", "BOTH", "Which way the particles turn", DIRECTIONS, section=MOTION, use=Use.LAYOUT),
    Integer("tiers", 5, "Number of different speeds", 1, 32, section=MOTION, use=Use.LAYOUT),
    Number(
        "tier_step", 1.0, "How much faster each tier is than the one before, as a share of the slowest",
        0, 10, (0, 2), section=MOTION, use=Use.LAYOUT,
    ),
    *features.TURBULENCE.settings,
    seconds("sweep_time", 0.0, "Time in which the ring draws itself. 0 shows it whole from the start", 10),
    *features.LOOP.settings,
    common.gradient(["#FFFFFF"], "Colours of the particles"),
    Choice("color_by", "RADIUS", "What the gradient follows", COLOR_SOURCES, section=LOOK),
    Number(
        "gradient_offset", 0.5, "Distance from the inner radius at which the gradient starts",
        -FAR, FAR, (-10, 10), "length", title="Offset", section=LOOK,
    ),
    length("gradient_span", 1.0, "Distance that the gradient covers", 20, 0.0001, title="Span", section=LOOK),
    Gradient("opacity", ["#FFFFFF"], "Brightness round the ring, anticlockwise from +X", section=LOOK),
    Integer("arcs", 1, "Times that the opacity repeats round the ring", 1, 64, (1, 8), section=LOOK),
    Number("arc_turn", 0.0, "Degrees a second that the opacity turns", -36_000, 36_000, (-360, 360),
           section=LOOK, use=Use.SUMMED),
    Number("arc_twist", 0.0, "Turns that the opacity winds from the inner to the outer radius", -20, 20, (-2, 2),
           section=LOOK),
    common.brightness(2.0),
    common.SOFTNESS,
    *common.twinkle(0.0),
    factor("depth_fade", 0.0, "How much the far side of the ring dims", section=LOOK),
    *features.TRAILS.settings,
    *shapes.MORPH.settings,
    shapes.SHAPE_LIGHT,
    *features.HOVER.settings,
    *features.PARTICLES.settings,
)  # fmt: skip


def _rate(name: str, default: float, tip: str, section: Section = INTERACTION) -> Number:
    return Number(name, default, tip, 0, FAR, (0, 5), "speed", section=section, use=Use.SUMMED)


def _hover_band(inner: float, outer: float) -> tuple[Setting, ...]:
    tip = "edge of the band under hover: 0 is the inner radius, 1 the outer"
    return tuple(
        Number(name, default, f"{edge} {tip}", -10, 10, (0, 1), section=INTERACTION, use=Use.FIXED)
        for name, default, edge in (("hover_inner", inner, "Inner"), ("hover_outer", outer, "Outer"))
    )


def _in_order(*pairs: tuple[str, str]) -> Callable[[Values], None]:
    def rule(values: Values) -> None:
        for low, high in pairs:
            if (least := getattr(values, low)) > (most := getattr(values, high)):
                raise HaloError(f"'{low}' must be at most '{high}' ({most:g}), not {least:g}.")

    return rule


def crowding(values: Values) -> float:
    """By which each particle dims, so that a dense halo does not burn out to white."""
    return max(values.count / CROWD, 1) ** -0.85


def _light(values: Values) -> float:
    mean_square = values.particle_size**2 * (1 + values.size_spread**2 / 3)
    return values.count * mean_square * values.brightness * crowding(values)


RADII, HOVER_BAND = ("inner_radius", "outer_radius"), ("hover_inner", "hover_outer")


def _halo(kind: str, own: tuple[Setting, ...], rule: Callable[[Values], None], **defaults: object) -> ParticleEffect:
    return ParticleEffect(
        kind,
        f"{kind.title()} Halo",
        with_defaults(SHARED, **defaults) + own,
        features=(
            *(features.PARTICLES, features.HOVER, features.TURBULENCE, features.TRAILS, features.LOOP),
            *(shapes.MORPH, shapes.DISSOLVE),
        ),
        source=shapes.SOURCE,
        kernel=f"kernels.halos.{kind}.{kind.title()}",
        look="looks.halo.HaloLook",
        rule=rule,
        limit=common.limit_with_trails,
        builds_up=lambda values: bool(values.sweep_time),
        hover_radius=lambda values: values.inner_radius,
        light=_light,
        width=lambda values: 2 * values.outer_radius,
    )


GAUSSIAN = _halo(
    "gaussian",
    (
        Number("deviation", 0.375, "Standard deviation of the radii, as a share of the ring's width",
               0, 10, (0, 1), use=Use.FIXED),
        _rate("bounce_speed", 0.2, "Speed at which the slowest tier moves in and out", MOTION),
        *_hover_band(0.0, 0.5),
        _rate("hover_speed", 1.0, "Speed at which the slowest tier moves in and out under hover"),
    ),
    _in_order(RADII, HOVER_BAND),
    count=3000,
)  # fmt: skip

DRIFT = _halo(
    "drift",
    (
        length("wander", 0.365, "How far each particle strays in and out, peak to peak", 3,
               section=MOTION, use=Use.TRACED),
        seconds("wander_period", 2.4, "Time that one stray in and out takes", 10, 0.01),
        *_hover_band(3 / 7, 4 / 7),
        _rate("hover_speed", 0.54, "Speed at which particles close in under hover"),
        _rate("release_speed", 0.06, "Speed at which particles return after hover"),
    ),
    _in_order(RADII, HOVER_BAND),
    inner_radius=5.0, particle_size=0.03, orbit_speed=12.0, direction="ANTICLOCKWISE", tiers=10, sweep_time=5.0,
    opacity=[[0, "#000000"], [0.01, "#FFFFFF"]],
)  # fmt: skip

GATHER = _halo(
    "gather",
    (
        factor("gather_to", 0.7, "Radius under hover, as a share of the radius at rest",
               section=INTERACTION, use=Use.FIXED),
        factor("gather_body", 0.1, "Width that the gathered ring keeps, as a share of the ring's width",
               section=INTERACTION, use=Use.FIXED),
        _rate("hover_speed", 2.0, "Speed at which particles arrive when they gather"),
        _rate("release_speed", 2.0, "Speed at which particles arrive when they return"),
    ),
    _in_order(RADII),
    inner_radius=5.0, outer_radius=10.0, orbit_speed=6.0, zone_size=0.25,
)  # fmt: skip

EFFECTS = (GAUSSIAN, DRIFT, GATHER)

"""Fireworks: sparks that form a picture, a model or a classic pattern, and real ones from the trade's words."""

from collections.abc import Callable
from dataclasses import replace

from ..core.effect import Feature, Part, ParticleEffect, Values, with_defaults
from ..core.errors import HaloError
from ..core.settings import Choice, Integer, Link, Number, Setting, Switch, Text, Use
from . import common, features
from .common import FAR, LOOK, MOTION, factor, length, seconds
from .pyro import description, plan

PATTERNS = (
    ("SPHERE", "An even ball of sparks"),
    ("PALM", "A few thick arms"),
    ("RING", "A flat ring"),
    ("CROSSETTE", "Sparks that split into four"),
)
COLOR_SOURCES = (
    ("TIME", "Each spark passes through the gradient as it burns"),
    ("WIDTH", "The gradient runs from left to right"),
    ("HEIGHT", "The gradient runs from bottom to top"),
    ("RANDOM", "Each spark picks its own place in the gradient"),
)
BACKGROUNDS = (
    ("AUTO", "Drop a flat white or black background, and with Add blend light up shapes that are too dark to see"),
    ("KEEP", "Use the picture as it is"),
)

MOST_REAL_SPARKS = 5_000_000
LIVE = "blender.fireworks.live.LiveFirework"
REAL_SOURCE = "blender.fireworks.source.RealSource"
LIGHT = Number(
    "light", 0.0, "How strongly it lights the scene in Cycles and EEVEE. 0 is not at all", 0, 1000, (0, 4),
    section=LOOK, use=Use.FIXED,
)  # fmt: skip
PALETTE = Text(
    "palette", "", "Colours that replace its own, such as: red, #40C0FF. A description's gold and silver stay",
    section=LOOK, use=Use.FIXED,
)  # fmt: skip
WEATHER = (
    Number(
        "wind", 0.0, "Speed of the wind at true scale. It shrinks with the firework", -100, 100, (0, 15), "speed",
        section=MOTION, use=Use.FIXED,
    ),
    Number(
        "wind_direction", 0.0, "Where the wind blows to, in degrees: 0 is +X, and 90 is +Y", -360, 360,
        section=MOTION, use=Use.FIXED,
    ),
    Number("smoke", 0.0, "Thickness of the smoke. 0 is none", 0, 100, (0, 3), section=LOOK, use=Use.FIXED),
    replace(seconds("smoke_time", 12.0, "Time for which the smoke hangs", 30, 0.1, section=LOOK), high=120),
)  # fmt: skip

FLIGHT: tuple[Setting, ...] = (
    common.SEED,
    length("size", 4.0, "Width of the burst, across its longer side", 20),
    factor("size_spread", 0.3, "How much the sparks' sizes vary"),
    common.BURST_FRAME,
    length("launch_height", 5.0, "How far the rocket climbs. 0 is no rocket", 30, section=MOTION, use=Use.LAYOUT),
    seconds("climb_time", 1.0, "Time from the launch to the burst", 6, 0.01),
    seconds("spread_time", 0.8, "Time that the sparks take to reach their places", 3, 0.01),
    Number("drag", 4.0, "How suddenly the sparks slow down", 0.1, 50, (0.5, 10), section=MOTION),
    seconds("hold_time", 1.0, "Time for which the sparks burn at full strength once they are there", 5),
    seconds("fade_time", 1.4, "Time in which the sparks cool and die", 5, 0.01),
    factor(
        "burn_spread", 0.6, "How much earlier some sparks die, as a share of the fade", section=MOTION, use=Use.FIXED
    ),
    Number("gravity", 1.0, "How hard the sparks sink. 0 is none", 0, FAR, (0, 10), "acceleration", section=MOTION),
    *features.WORLD_GRAVITY.settings,
    common.gradient(["#FFFFFF"], "Colours of the sparks. They tint a picture or a model"),
    Choice("color_by", "WIDTH", "What the gradient follows", COLOR_SOURCES, section=LOOK, use=Use.FIXED),
    common.brightness(1.7),
    common.SOFTNESS,
    *common.twinkle(0.25),
    Integer("trail_steps", 0, "Sparks in each trail. 0 is no trail", 0, 256, (0, 96), section=LOOK, use=Use.LAYOUT),
    seconds("trail_time", 0.5, "How far back in time a trail reaches", 4, 0.001, section=LOOK),
    length("trail_scatter", 0.02, "How far a trail frays", 0.3, section=LOOK),
    LIGHT,
    *features.PARTICLES.settings,
)  # fmt: skip
SCATTER = Number("scatter", 1.0, "How far the sparks stray before they fall into place", 0, 10, (0, 3), section=MOTION)
SPARK_DIAMETER = length("particle_size", 0.08, "Diameter of a spark", 0.5)


def _lifespan(values: Values) -> tuple[float, float]:
    if plan.is_real(values):
        return plan.lifespan(values)
    launch = -values.climb_time if values.launch_height else 0.0
    return launch, values.spread_time + values.hold_time + values.fade_time + values.trail_time * bool(
        values.trail_steps
    )


def _check_words(values: Values) -> None:
    plan.plan_of(values)


def _shell_limit(values: Values) -> None:
    common.limit_with_trails(values)
    if values.realistic and (sparks := values.count * (values.trail_steps + 1)) > MOST_REAL_SPARKS:
        raise HaloError(
            f"'count' and 'trail_steps' come to {sparks:,} sparks; with 'realistic' the limit is {MOST_REAL_SPARKS:,}."
        )


def _picture_limit(values: Values) -> None:
    common.limit_points(4 * values.columns**2 * (values.trail_steps + 1), "'columns' and 'trail_steps'")


def _firework(
    kind: str,
    settings: tuple[Setting, ...],
    more_features: tuple[Feature, ...] = (),
    geometry: Part = ParticleEffect.geometry,
    source: Part | None = None,
    limit: Callable[[Values], None] = common.limit_with_trails,
) -> ParticleEffect:
    return ParticleEffect(
        kind,
        f"{kind.title()} Firework",
        settings,
        features=(features.PARTICLES, features.WORLD_GRAVITY, features.SHELL, *more_features),
        kernel=f"kernels.fireworks.{kind}.{kind.title()}",
        look="looks.firework.FireworkLook",
        geometry=geometry,
        source=source,
        live=LIVE,
        cue="burst_frame",
        limit=limit,
        lifespan=_lifespan,
        builds_up=lambda values: True,
        width=lambda values: values.size,
    )


PICTURE = _firework(
    "picture",
    (
        Link(
            "picture", None, "A picture or an SVG file to draw. Without one, a built-in design", "Image", use=Use.FIXED
        ),
        Text("text", "", "Words to draw in place of the picture. \\n starts a new line", use=Use.FIXED),
        Link("font", None, "Font of the text", "VectorFont", use=Use.FIXED),
        Integer(
            "columns", 64, "Sparks across the longer side. 0 is as the detail needs", 0, 2048, (0, 512), use=Use.FIXED
        ),
        Choice("background", "AUTO", "What to do with a logo's background", BACKGROUNDS, use=Use.FIXED),
        Switch(
            "brighten",
            False,
            "With an Auto background, lift shapes such as navy or dark grey letters until they show",
            title="Brighten Dim Shapes",
            use=Use.FIXED,
        ),
        Switch("circle", False, "Crop the picture to a circle", title="Crop to Circle", use=Use.FIXED),
        factor("jitter", 0.7, "Share of its cell within which each spark is shifted"),
        length("depth", 0.0, "How far the sparks are scattered toward and away from the viewer", 4),
        Number("spark_size", 1.7, "Width of a spark, in cells", 0, 100, (0.2, 5)),
        *features.FACE_CAMERA.settings,
        *FLIGHT,
        SCATTER,
    ),
    (features.PICTURE, features.FACE_CAMERA),
    geometry="blender.particles.geometry.QuadMesh",
    source="blender.sources.picture.PictureSource",
    limit=_picture_limit,
)

MODEL = _firework(
    "model",
    (
        Link(
            "model",
            None,
            "An object whose surface the sparks form. Without one, Suzanne",
            use=Use.FIXED,
            portable=False,
        ),
        common.count(6000, "Number of sparks"),
        *with_defaults((SPARK_DIAMETER, *FLIGHT, SCATTER), particle_size=0.07, color_by="HEIGHT", brightness=3.0),
    ),
    source="blender.sources.model.ModelSource",
)

_SHELL = _firework(
    "shell",
    (
        Choice("pattern", "SPHERE", "How the sparks are thrown", PATTERNS, use=Use.LAYOUT),
        Switch(
            "realistic", False, "Stars that differ and shed sparks, with wind and smoke. Off is a clean, even pattern",
            use=Use.LAYOUT,
        ),
        common.count(400, "Number of sparks"),
        *with_defaults(
            (SPARK_DIAMETER, *FLIGHT),
            color_by="TIME", brightness=5.0, size_spread=0.4,
            spread_time=1.8, hold_time=0.0, fade_time=0.7, gravity=0.4,
        ),
        PALETTE,
        *WEATHER,
    ),
    source=REAL_SOURCE,
    limit=_shell_limit,
)  # fmt: skip
SHELL = replace(_SHELL, kernel="kernels.pyro.kernel.classic", look="looks.firework.ShellLook", rule=_check_words)


DESCRIBED = ParticleEffect(
    "described",
    "Described Firework",
    (
        Text(
            "description", description.EXAMPLE, "The firework in the trade's words: calibre, colours and type",
            use=Use.FIXED,
        ),
        common.SEED,
        length("size", 0.0, "Width of the burst, or height of a piece on the ground. 0 is true scale", 300),
        length(
            "burst_height", 0.0, "How high it goes at true scale. 0 takes it from the description", 400, use=Use.FIXED
        ),
        common.BURST_FRAME,
        *features.WORLD_GRAVITY.settings,
        PALETTE,
        common.brightness(1.0),
        common.SOFTNESS,
        *with_defaults((*WEATHER, LIGHT), wind=2.5, smoke=1.0, light=1.0),
    ),
    features=(features.PARTICLES, features.WORLD_GRAVITY, features.SHELL),
    kernel="kernels.pyro.kernel.Real",
    look="looks.firework.RealLook",
    source=REAL_SOURCE,
    live=LIVE,
    cue="burst_frame",
    rule=_check_words,
    lifespan=plan.lifespan,
    width=plan.width,
    builds_up=lambda values: True,
)  # fmt: skip

EFFECTS = (PICTURE, MODEL, SHELL, DESCRIBED)

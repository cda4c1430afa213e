"""The emitter: a steady stream of particles, each of which flies by itself from the moment of its birth."""

from typing import Any

from ..core.effect import Feature, ParticleEffect, Values, with_defaults
from ..core.settings import Choice, Integer, Number, Section, Switch, Use
from . import common, features, shapes
from .common import FAR, LOOK, MOTION, factor, length, seconds

# Its particles are born one after another. Its kernel knows for how many seconds each has `flown`.
EMITS = Feature("emits")

COLOR_SOURCES = (
    ("LIFE", "Each particle passes through the gradient as it ages"),
    ("RANDOM", "Each particle picks its own place in the gradient"),
)
_KEPT: dict[str, Any] = {"section": MOTION, "use": Use.TRACED}  # a particle keeps the value that it was born with


def _speed(name: str, default: float, tip: str, low: float = 0.0, **more: Any) -> Number:
    return Number(name, default, tip, low, FAR, (max(low, -10), 10), "speed", **_KEPT, **more)


def _wind(axis: str) -> Number:
    tip = f"Speed of the air along the world's {axis} axis. It carries particles that have drag"
    return _speed(f"wind_{axis.lower()}", 0.0, tip, -FAR)


def longest_life(values: Values, life: Any) -> Any:
    """Seconds from a birth until the particle and all of its sparks are gone."""
    return life * (1 + values.life_spread) + values.spark_life * bool(values.sparks)


def limit(values: Values, alive: float | None = None) -> None:
    """`alive` is the most particles at one time."""
    steady = values.rate * longest_life(values, values.life)
    points = round(steady if alive is None else alive) * (values.sparks + 1) * (values.trail_steps + 1)
    common.limit_points(points, "'rate', 'life', 'sparks' and 'trail_steps'")


def _width(values: Values) -> float:
    return max(abs(values.velocity) * values.life / (1 + values.drag * values.life), values.shape_size)


EMITTER = ParticleEffect(
    "emitter",
    "Emitter",
    (
        *with_defaults(shapes.SHAPE.settings, shape="point", shape_size=2.0, upright=False),
        seconds("trace_time", 0.0, "Time that the stream takes round the shape's outline. 0 emits from all of it",
                10, section=Section.SHAPE, use=Use.LAYOUT),
        Number("rate", 500.0, "Particles born in a second", 0, 1e9, (0, 20_000), use=Use.SUMMED),
        seconds("life", 2.0, "Time for which a particle lives", 10, 0.001, section=Section.SHAPE, use=Use.TRACED),
        factor("life_spread", 0.0, "How much lives vary about that time", use=Use.FIXED),
        common.SEED,
        length("scatter", 0.0, "How far from the shape a particle may be born", 2, use=Use.TRACED),
        length("particle_size", 0.06, "Diameter of a particle", 0.3),
        factor("size_spread", 0.5, "How much sizes vary about that diameter", use=Use.TRACED),
        Number("end_size", 0.4, "Size at the end of its life, as a share of that at its birth", 0, 100, (0, 3)),
        factor("grow", 0.0, "Share of its life in which a particle grows from nothing"),
        Integer("sparks", 0, "Sparks that each particle sheds", 0, 256, (0, 32), use=Use.LAYOUT),
        factor("shed_from", 0.0, "Share of its life after which a particle sheds sparks. 1 bursts as it dies",
               use=Use.FIXED),
        seconds("spark_life", 0.5, "Longest time for which a spark lives", 3, 0.001, section=Section.SHAPE),
        Number("spark_size", 0.5, "Size of a spark, as a share of its particle's", 0, 100, (0, 2),
               use=Use.TRACED),
        common.START_FRAME,
        Switch("prewarm", False, "The stream is already in full flow at the start", section=MOTION, use=Use.FIXED),
        common.SPEED,
        _speed("velocity", 3.0, "Speed at which a particle sets off", -FAR),
        Switch("along_normal", True, "Set off straight out of the shape, and not along the object's Z axis",
               section=MOTION, use=Use.FIXED),
        factor("velocity_spread", 0.2, "How much speeds vary about that one", **_KEPT),
        Number("cone", 20.0, "Degrees by which a particle may stray from that direction. 180 is any way", 0, 180,
               **_KEPT),
        Number("inherit", 0.0, "Share of the emitter's own velocity that a particle takes with it", -10, 10, (0, 1),
               **_KEPT),
        _speed("spark_velocity", 0.5, "Speed at which a spark leaves its particle"),
        Number("gravity", 1.0, "Pull toward the world's ground. Below 0, particles rise", -FAR, FAR, (-10, 10),
               "acceleration", **_KEPT),
        Number("drag", 0.0, "How quickly the air slows a particle, in times a second", 0, 100, (0, 10),
               section=MOTION, use=Use.FIXED),
        *map(_wind, "XYZ"),
        length("curl", 0.0, "How far swirls carry a particle by the end of its life", 3, **_KEPT),
        length("curl_size", 3.0, "Width of the swirls", 20, 0.001, section=MOTION, use=Use.FIXED),
        Number("curl_rate", 0.1, "Times a second that the swirls change", 0, 100, (0, 1),
               section=MOTION, use=Use.FIXED),
        Switch("floor", False, "Particles bounce on a level floor", section=MOTION, use=Use.FIXED),
        Number("floor_height", 0.0, "Height of the floor in the world", -FAR, FAR, (-10, 10), "length",
               section=MOTION, use=Use.FIXED),
        factor("bounce", 0.4, "Share of its speed with which a particle leaves the floor", high=0.99,
               section=MOTION, use=Use.FIXED),
        Number("friction", 2.0, "How quickly a particle that has landed slows down, in times a second",
               0, 1000, (0, 20), section=MOTION, use=Use.FIXED),
        *features.LOOP.settings,
        common.gradient(["#FFF4D0", "#FFA030", "#D02800"], "Colours of the particles"),
        Choice("color_by", "LIFE", "What the gradient follows", COLOR_SOURCES, section=LOOK),
        factor("fade", 0.3, "Share of its life in which a particle fades out", section=LOOK),
        common.brightness(3.0),
        common.SOFTNESS,
        *common.twinkle(0.0),
    ),
    features=(features.PARTICLES, EMITS, shapes.SHAPE, features.TRAILS, features.LOOP),
    kernel="kernels.emitter.stream.Stream",
    look="looks.emitter.EmitterLook",
    source="blender.sources.emitter.EmitterSource",
    loop="kernels.emitter.stream.looped",
    limit=limit,
    width=_width,
    builds_up=lambda values: not (values.prewarm or values.loop),
)  # fmt: skip

# The settings that shape a particle's flight. The others only change how it is drawn.
AT_BIRTH = EMITTER.named(Use.TRACED, Use.SUMMED, Use.FIXED)

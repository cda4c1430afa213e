"""The particle sea."""

from ..core.effect import ParticleEffect, Values
from ..core.settings import Integer, Number, Use
from . import common, features, shapes
from .common import LOOK, MOTION, factor, length


def _limit(values: Values) -> None:
    common.limit_points(values.rows * values.columns * (values.trail_steps + 1), "'rows', 'columns' and 'trail_steps'")


def _width(values: Values) -> float:
    return max(values.rows, values.columns) * values.spacing


def _flow(axis: str, default: float) -> Number:
    tip = f"Waves a second that pass along {axis}"
    return Number(f"flow_{axis.lower()}", default, tip, -1000, 1000, (-1, 1), section=MOTION, use=Use.SUMMED)


SEA = ParticleEffect(
    "sea",
    "Particle Sea",
    (
        Integer("rows", 200, "Points along Y", 1, 100_000, (2, 1000), use=Use.LAYOUT),
        Integer("columns", 200, "Points along X", 1, 100_000, (2, 1000), use=Use.LAYOUT),
        common.SEED,
        length("spacing", 0.05, "Distance between neighbouring points", 0.5),
        length("height", 1.0, "Height from the lowest trough to the highest crest", 5, use=Use.TRACED),
        Number("wave_size", 20.0, "Points from one wave to the next", 1, 100_000, (2, 200), use=Use.TRACED),
        Integer("octaves", 1, "Layers of ever finer waves", 1, 8, (1, 4)),
        factor("detail", 0.5, "Height of each layer, as a share of the one before"),
        length("particle_size", 0.05, "Diameter of a dot", 0.3),
        common.START_FRAME,
        common.SPEED,
        _flow("X", 0.125),
        _flow("Y", 0.075),
        *features.LOOP.settings,
        common.gradient(["#061C1C", "#BDFFFF"], "Colours from trough to crest"),
        common.brightness(1.5),
        common.SOFTNESS,
        *common.twinkle(0.0),
        factor("edge_fade", 0.0, "Share of the sea that fades out toward its edge", section=LOOK),
        *shapes.MORPH.settings,
        shapes.SHAPE_LIGHT,
    ),
    features=(
        *(features.PARTICLES, features.HOVER, features.TURBULENCE, features.TRAILS, features.LOOP),
        *(shapes.MORPH, shapes.DISSOLVE),
    ),
    source=shapes.SOURCE,
    width=_width,
    light=lambda values: values.rows * values.columns * values.particle_size**2 * values.brightness,
    hover_radius=lambda values: _width(values) / 2,
    matched_with=(("spacing", 1.0),),
    kernel="kernels.sea.Sea",
    look="looks.sea.SeaLook",
    loop="kernels.sea.BlendedLoop",
    limit=_limit,
)

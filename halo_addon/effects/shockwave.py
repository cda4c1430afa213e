"""The shockwave."""

from ..core.effect import ParticleEffect, Values
from ..core.settings import Integer, Number, Use
from . import common, features
from .common import LOOK, factor, length, seconds


def _lifespan(values: Values) -> tuple[float, float]:
    return 0.0, max(values.life, values.spark_life if values.sparks else 0)


SHOCKWAVE = ParticleEffect(
    "shockwave",
    "Shockwave",
    (
        length("size", 20.0, "Diameter at the end of its life", 50),
        factor("peak", 0.675, "Where the ring is brightest, as a share of the radius"),
        Number(
            "width",
            0.145,
            "Width of the ring at half its brightness, as a share of the radius",
            0.001,
            1,
            unit="factor",
        ),
        Integer("sparks", 0, "Sparks in the spray", 0, common.MAX_COUNT // 8 - 1, (0, 10_000), use=Use.LAYOUT),
        length("particle_size", 0.05, "Width of a spark", 0.3),
        factor("spray", 0.08, "How far the sparks rise and fall out of the ring's plane"),
        common.SEED,
        common.BURST_FRAME,
        seconds("life", 0.25, "Time in which the ring grows and fades", 3, 0.001),
        seconds("spark_life", 0.9, "Time until the last spark dies", 4, 0.001),
        common.gradient(["#FFE93B", "#FF6A00"], "Colours from the burst to the end"),
        factor("opacity", 0.46, "Opacity of the ring until it starts to fade", section=LOOK),
        factor("fade_from", 0.73, "Share of its life after which the ring fades", section=LOOK),
        factor("wisps", 0.0, "How much the ring is torn into streaks", section=LOOK),
        common.brightness(4.0),
    ),
    features=(features.PARTICLES,),
    kernel="kernels.shockwave.Shockwave",
    look="looks.shockwave.ShockwaveLook",
    geometry="blender.particles.geometry.QuadMesh",
    builds_up=lambda values: True,
    width=lambda values: values.size,
    lifespan=_lifespan,
    cue="burst_frame",
)

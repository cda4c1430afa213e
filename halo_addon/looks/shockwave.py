"""The ring and its sparks each pass through the gradient in their own lives."""

from typing import Any

from ..kernels.moment import Moment
from .shading import Shading, Uniforms

SPARK_SOFTNESS = 0.4
SPARK_BRIGHTNESS = 2.0


def uniforms(moment: Moment) -> Uniforms:
    values, seconds = moment.values, moment.seconds
    age = seconds / values.life
    opacity = values.opacity * min((1 - age) / max(1 - values.fade_from, 1e-6), 1) if 0 < age < 1 else 0
    return {
        "glow": (values.brightness, SPARK_SOFTNESS, 0, 0),
        "wave": (age, opacity, seconds / values.spark_life if seconds > 0 else 1, 0),
        "ring": (values.peak, values.width, values.wisps, values.seed % 1000 + age * 0.6),
    }


def light(shading: Shading) -> Any:
    age, opacity, spark_age, _ = shading.uniform("wave")
    is_ring = shading.math("GREATER_THAN", shading.attribute("ring"), 0.5)
    spark_age = spark_age / (0.3 + 0.7 * shading.attribute("random"))
    left = shading.math("MAXIMUM", 1 - spark_age, 0)
    spark = left * left * SPARK_BRIGHTNESS
    color = shading.ramp("gradient", spark_age + (age - spark_age) * is_ring)
    return color * (shading.uniform("glow")[0] * (spark + (opacity - spark) * is_ring))

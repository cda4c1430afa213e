"""The ring and its sparks each pass through the gradient in their own lives."""

from math import log
from typing import Any

from ..timeline.moment import Moment
from . import particle
from .shading import Shading, SpotShading, Uniforms

SPARK_SOFTNESS = 0.4
SPARK_BRIGHTNESS = 2.0


class ShockwaveLook(particle.Look):
    solid_alpha = 0.3  # the ring shows there as its whole quad
    drawn_whole = "ring"

    def uniforms(self, moment: Moment) -> Uniforms:
        values, seconds = moment.values, moment.seconds
        age = seconds / values.life
        opacity = values.opacity * min((1 - age) / max(1 - values.fade_from, 1e-6), 1) if 0 < age < 1 else 0
        return {
            "glow": (particle.brightness(values), SPARK_SOFTNESS, 0, 0),
            "wave": (age, opacity, seconds / values.spark_life if seconds > 0 else 1, 0),
            "ring": (values.peak, values.width, values.wisps, values.seed % 1000 + age * 0.6),
        }

    def paint(self, shading: Shading) -> tuple[Any, Any]:
        age, opacity, spark_age, _ = shading.uniform("wave")
        is_ring = shading.math("GREATER_THAN", shading.attribute("ring"), 0.5)
        spark_age = spark_age / (0.3 + 0.7 * shading.attribute("random"))
        left = shading.math("MAXIMUM", 1 - spark_age, 0)
        spark = left * left * SPARK_BRIGHTNESS
        color = shading.ramp("gradient", spark_age + (age - spark_age) * is_ring)
        return color, spark + (opacity - spark) * is_ring

    def light(self, shading: Shading) -> Any:
        color, left = self.paint(shading)
        return color * (shading.uniform("glow")[0] * left)  # nothing here twinkles

    def coverage(self, shading: SpotShading) -> Any:
        """A ring on the first quad, and a dot, stretched into a streak, on each of the others."""
        math, off_centre, (across, up) = shading.math, shading.off_centre(), shading.heading()
        peak, width, wisps, churn = shading.uniform("ring")
        torn = shading.noise(across * 7, up * 7, off_centre * 2.5 + churn, detail=4, roughness=0.7)
        # Wisps trail inward from the crest, and leave its outer edge sharp.
        inside = math("LESS_THAN", off_centre, peak)
        off_peak = (off_centre - peak) / (width * (1 + wisps * inside * torn * torn * torn * 60))
        bell = math("EXPONENT", off_peak * off_peak * (-4 * log(2)))
        bell *= 1 + wisps * (math("EXPONENT", math("ABSOLUTE", off_centre - peak) / width * -0.35) * torn * 2 - 1)
        streak = particle.dot(shading)
        return streak + (bell * math("LESS_THAN", off_centre, 1) - streak) * shading.attribute("ring")

    def ring(self, moment: Moment) -> tuple[float, float] | None:
        values = moment.values
        age = moment.seconds / values.life
        return (values.size * age * values.peak / 2, 1 - age * age) if 0 < age < 1 else None

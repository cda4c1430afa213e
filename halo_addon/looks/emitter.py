"""An emitted particle passes through its gradient as it ages, and fades out at the end."""

from typing import Any

from ..timeline.moment import Moment
from . import particle
from .shading import Shading, Uniforms


class EmitterLook(particle.Look):
    def uniforms(self, moment: Moment) -> Uniforms:
        values = moment.values
        by_life = values.color_by == "LIFE"
        return particle.uniforms(moment, pace=("speed",)) | {
            "life": (1 / max(values.fade, 1e-6), by_life, not by_life, 0)
        }

    def paint(self, shading: Shading) -> tuple[Any, Any]:
        per_life, by_life, by_chance, _ = shading.uniform("life")
        age = shading.attribute("age")
        color = shading.ramp("gradient", age * by_life + shading.attribute("random") * by_chance)
        left = particle.clamped(shading, (1 - age) * per_life) * particle.along_trail(shading)
        return particle.in_shape_colors(shading, color), left

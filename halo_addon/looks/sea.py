"""The sea's colour follows its height."""

from typing import Any

from ..timeline.moment import Moment
from . import particle
from .shading import Shading, Uniforms


class SeaLook(particle.Look):
    def uniforms(self, moment: Moment) -> Uniforms:
        values = moment.values
        across, deep = (2 / max(size * values.spacing, 1e-6) for size in (values.columns, values.rows))
        return particle.uniforms(moment, pace=("speed",)) | {
            "sea": (1 / max(values.height, 1e-6), across, deep, values.edge_fade)
        }

    def paint(self, shading: Shading) -> tuple[Any, Any]:
        math = shading.math
        x, y, z = particle.place(shading, 3)
        per_height, across, deep, edge_fade = shading.uniform("sea")
        x, y = x * across, y * deep
        inside = particle.clamped(shading, (1 - math("SQRT", x * x + y * y)) / (edge_fade + 1e-6))
        fade = math("MAXIMUM", inside * inside, math("LESS_THAN", edge_fade, 1e-6))
        shaped = shading.attribute("shaped")  # a shape has the colours of the crests, and no faded edge
        color = particle.in_shape_colors(shading, shading.ramp("gradient", particle.mix(z * per_height, 1, shaped)))
        return color, particle.along_trail(shading) * particle.mix(fade, 1, shaped)

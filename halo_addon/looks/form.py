"""A form has its shape's colours or its gradient's, and burns as it dissolves."""

import math
from typing import Any

from ..kernels.forms import front
from ..kernels.loop import cycles
from ..timeline.moment import Moment
from . import particle
from .shading import Shading, Uniforms

CATCH = 25  # how quickly a particle catches fire, beside its whole flight
EMBER = "ember"  # the uniform whose last number is how far the dissolve has reached, which a vanishing object reads


class FormLook(particle.Look):
    def uniforms(self, moment: Moment) -> Uniforms:
        values = moment.values
        passed = cycles(moment, "speed", "scanline_rate") if values.scanlines else 0.0
        return particle.uniforms(moment, pace=("speed",)) | {
            "scan": (values.scanlines, 1 / values.scanline_size, passed, 0),
            EMBER: (min(values.ember, 1), max(values.ember - 1, 0), 0, front.reached(values)),
        }

    def _burning(self, shading: Shading) -> Any:
        return particle.clamped(shading, shading.attribute("gone") * CATCH) * shading.uniform(EMBER)[0]

    def paint(self, shading: Shading) -> tuple[Any, Any]:
        color = particle.in_shape_colors(shading, shading.ramp("gradient", shading.attribute("shade")))
        color = particle.mix(color, shading.ramp("ember_gradient", shading.attribute("gone")), self._burning(shading))
        strength, per_unit, passed, _ = shading.uniform("scan")
        wave = shading.math("SINE", (shading.position()[2] * per_unit - passed) * math.tau) * 0.5 + 0.5
        return color, particle.along_trail(shading) * particle.mix(1, wave * wave * wave * 3, strength)

    def light(self, shading: Shading) -> Any:
        return super().light(shading) * (1 + self._burning(shading) * shading.uniform(EMBER)[1])

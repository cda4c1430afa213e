"""A halo's colour follows its radius, its angle or chance; its opacity follows its angle."""

import math
from typing import Any

from ..effects.halos import crowding
from ..kernels.loop import cycles
from ..timeline.moment import Moment
from . import particle
from .shading import Shading, SpotShading, Uniforms


class HaloLook(particle.Look):
    def uniforms(self, moment: Moment) -> Uniforms:
        values = moment.values
        by_radius = (values.color_by == "RADIUS") / values.gradient_span
        start = values.inner_radius + values.gradient_offset
        twist = values.arc_twist / max(abs(values.outer_radius - values.inner_radius), 1e-6)
        reach = max(values.outer_radius, 1e-6)
        return particle.uniforms(moment, crowding(values), ("speed",)) | {
            "tint": (by_radius, -start * by_radius, values.color_by == "ANGLE", values.color_by == "RANDOM"),
            "arcs": (values.arcs, twist, _arc_phase(moment), values.inner_radius),
            "depth": (values.depth_fade, reach, 1 / (values.shape_size or 2 * reach), 0),
        }

    def paint(self, shading: Shading) -> tuple[Any, Any]:
        color, opacity = self._ramps(shading)
        return color, shading.mean(opacity) * particle.along_trail(shading)

    def light(self, shading: Shading) -> Any:
        color, opacity = self._ramps(shading)
        return color * opacity * (particle.strength(shading) * particle.along_trail(shading))

    def _ramps(self, shading: Shading) -> tuple[Any, Any]:
        x, y = particle.place(shading, 2)
        radius = shading.math("SQRT", x * x + y * y)
        turn = shading.math("FRACT", shading.math("ARCTAN2", y, x) / math.tau)
        by_radius, shift, by_angle, by_chance = shading.uniform("tint")
        place = radius * by_radius + shift + turn * by_angle + shading.attribute("random") * by_chance
        arcs, twist, phase, inner = shading.uniform("arcs")
        opacity = shading.ramp("opacity", shading.math("FRACT", (turn + (radius - inner) * twist) * arcs - phase))
        # On a shape, the gradient runs from left to right, and nothing is dimmed.
        shaped, across = shading.attribute("shaped"), x * shading.uniform("depth")[2] + 0.5
        color = particle.in_shape_colors(shading, shading.ramp("gradient", particle.mix(place, across, shaped)))
        return color, particle.mix(opacity, 1, shaped)

    def coverage(self, shading: SpotShading) -> Any:
        fade, reach, _, _ = shading.uniform("depth")
        return particle.dot(shading) * (1 - fade * particle.clamped(shading, shading.depth() / reach * 0.6 + 0.5))


def _turns(moment: Moment) -> bool:
    return bool(moment.values.arc_turn) or "arc_turn" in moment.history.tracks


def _arc_phase(moment: Moment) -> float:
    return cycles(moment, "speed", "arc_turn", scale=moment.values.arcs / 360) if _turns(moment) else 0.0

"""The look of a plain particle, and the pieces that other looks share: a soft dot, twinkle, and a fading trail."""

import math
from typing import Any

from ..core.effect import Values
from ..effects import features
from ..kernels.loop import cycles
from ..kernels.trails import LEFT
from ..timeline.moment import Moment
from .shading import Shading, SpotShading, Uniforms, Value

# The strength of a particle that covers, at any `brightness` from SOLID_FROM up. Over 1, a dot has a solid middle.
SOLID, SOLID_FROM = 3.0, 0.5


class Look:
    """For an effect with `gradient`, `brightness`, `softness` and the twinkle settings."""

    solid_alpha = 1.0  # in Solid mode, which draws no materials
    drawn_whole = ""  # an attribute that marks the quads whose coverage is more than a round dot

    def uniforms(self, moment: Moment) -> Uniforms:
        """What the other methods need to know at this frame."""
        return uniforms(moment)

    def paint(self, shading: Shading) -> tuple[Any, Any]:
        """The colour of one particle as it was picked, and how much of the particle is left after any fading."""
        return shading.ramp("gradient", shading.attribute("random")), along_trail(shading)

    def light(self, shading: Shading) -> Any:
        """What one particle adds to the picture, if it does not cover it."""
        color, left = self.paint(shading)
        return color * (strength(shading) * left)

    def coverage(self, shading: SpotShading) -> Any:
        """How much of that light shows at the spot being shaded."""
        return dot(shading)

    def opacity(self, shading: SpotShading) -> Any:
        """How much a particle that covers hides of the spot. Its strength widens its solid middle."""
        return clamped(shading, self.paint(shading)[1]) * clamped(shading, self.coverage(shading) * strength(shading))

    def ring(self, moment: Moment) -> tuple[float, float] | None:
        """The radius and the opacity of a circle that stands for it in Solid mode."""
        return None


def clamped(shading: Shading, value: Value) -> Any:
    return shading.math("MINIMUM", shading.math("MAXIMUM", value, 0), 1)


def dot(shading: SpotShading, softness: Value | None = None) -> Any:
    """A round dot's brightness, from 1 in the middle to 0 at its edge. `softness` stands in for the setting."""
    soft: Any = shading.uniform("glow")[1] if softness is None else softness
    off_centre = shading.off_centre()
    return shading.math("POWER", shading.math("MAXIMUM", 1 - off_centre * off_centre, 0), soft * 3.8 + 0.2)


def brightness(values: Values, dimming: float = 1.0) -> float:
    if features.covers(values.blend):
        return SOLID * min(values.brightness / SOLID_FROM, 1)
    return values.brightness * dimming


def uniforms(moment: Moment, dimming: float = 1.0, pace: tuple[str, ...] = ()) -> Uniforms:
    values = moment.values
    phase = cycles(moment, "twinkle_rate", *pace) if values.twinkle else 0.0
    return {"glow": (brightness(values, dimming), values.softness, values.twinkle, phase)}


def strength(shading: Shading) -> Any:
    brightness, _, twinkle, phase = shading.uniform("glow")
    random = shading.attribute("random")
    # Two waves, each at a phase of the particle's own, so that no two flicker alike.
    slow = shading.math("SINE", (phase + random * 37) * math.tau)
    fast = shading.math("SINE", (phase * 2 + random * 91) * math.tau)
    flash = slow * 0.35 + fast * 0.15 + 0.5
    return brightness * (1 + twinkle * (flash * flash * flash * 4 - 1))


def mix(one: Any, other: Any, share: Value) -> Any:
    return one + (other - one) * share


def in_shape_colors(shading: Shading, own: Value) -> Any:
    """`tint` is the colour that a particle takes from a shape, times `tinted`, the share of it that it takes."""
    return own * (1 - shading.attribute("tinted")) + shading.tint()


def place(shading: Shading, axes: int) -> list[Any]:
    """Along the first axes. For a trail that has been left behind, it is where the particle was at the time."""
    return [along - shading.attribute(name) for along, name in zip(shading.position(), LEFT[:axes], strict=False)]


def along_trail(shading: Shading) -> Any:
    ahead = 1 - shading.attribute("trail")
    return ahead * ahead

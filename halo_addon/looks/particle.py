"""The look of a plain particle, and the pieces that other looks share: a soft dot, twinkle, and a fading trail."""

import math
from typing import Any

from ..timeline.moment import Moment
from .shading import Shading, SpotShading, Uniforms, Value


class Look:
    """For an effect with `gradient`, `brightness`, `softness` and the twinkle settings."""

    solid_alpha = 1.0  # in Solid mode, which draws no materials

    def uniforms(self, moment: Moment) -> Uniforms:
        """What the other methods need to know at this frame."""
        return uniforms(moment)

    def light(self, shading: Shading) -> Any:
        """The colour of one particle."""
        return shading.ramp("gradient", shading.attribute("random")) * (strength(shading) * along_trail(shading))

    def coverage(self, shading: SpotShading) -> Any:
        """How much of that light shows at the spot being shaded."""
        return dot(shading)

    def ring(self, moment: Moment) -> tuple[float, float] | None:
        """The radius and the opacity of a circle that stands for it in Solid mode."""
        return None


def clamped(shading: Shading, value: Value) -> Any:
    return shading.math("MINIMUM", shading.math("MAXIMUM", value, 0), 1)


def dot(shading: SpotShading) -> Any:
    """A round dot's brightness, from 1 in the middle to 0 at its edge."""
    softness, off_centre = shading.uniform("glow")[1], shading.off_centre()
    return shading.math("POWER", shading.math("MAXIMUM", 1 - off_centre * off_centre, 0), softness * 3.8 + 0.2)


def cycles(moment: Moment, *rates: str, scale: float = 1.0) -> float:
    """The share of a cycle reached at some rate. In a loop the rate is rounded to whole cycles."""
    if not moment.loop:
        return scale * moment.total(*rates) % 1
    frames = moment.loop * moment.fps
    per_loop = scale * moment._replace(frame=moment.start + frames).total(*rates)
    whole = round(per_loop) or (per_loop > 0) - (per_loop < 0)
    return whole * (moment.frame - moment.start) / frames % 1


def uniforms(moment: Moment, dimming: float = 1.0, pace: tuple[str, ...] = ()) -> Uniforms:
    values = moment.values
    phase = cycles(moment, "twinkle_rate", *pace) if values.twinkle else 0.0
    return {"glow": (values.brightness * dimming, values.softness, values.twinkle, phase)}


def strength(shading: Shading) -> Any:
    brightness, _, twinkle, phase = shading.uniform("glow")
    random = shading.attribute("random")
    # Two waves, each at a phase of the particle's own, so that no two flicker alike.
    slow = shading.math("SINE", (phase + random * 37) * math.tau)
    fast = shading.math("SINE", (phase * 2 + random * 91) * math.tau)
    flash = slow * 0.35 + fast * 0.15 + 0.5
    return brightness * (1 + twinkle * (flash * flash * flash * 4 - 1))


def along_trail(shading: Shading) -> Any:
    ahead = 1 - shading.attribute("trail")
    return ahead * ahead

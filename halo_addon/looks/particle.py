"""What every particle's look shares: brightness, softness, twinkle and fading along a trail."""

import math
from typing import Any

from ..kernels.moment import Moment
from .shading import Shading, Uniforms


def cycles(moment: Moment, *rates: str, scale: float = 1.0) -> float:
    """The share of a cycle reached at some rate. In a loop the rate is rounded to whole cycles."""
    loop = getattr(moment.values, "loop", 0)
    if not loop:
        return scale * moment.total(*rates) % 1
    frames = loop * moment.fps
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

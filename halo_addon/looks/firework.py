"""A spark is white-hot at the burst, burns in its own colour, and cools to an ember as it dies."""

from typing import Any

from ..timeline.moment import Moment
from . import particle
from .shading import Shading, Uniforms

EMBER = (1.0, 0.2, 0.025)
ROCKET = (1.0, 0.5, 0.15)
ROCKET_BRIGHTNESS = 4.0
WHITE_HEAT = 10.0
FLASH = 0.11  # share of the spread in which the white heat falls to a third


class FireworkLook(particle.Look):
    def uniforms(self, moment: Moment) -> Uniforms:
        values = moment.values
        flight = (moment.seconds, values.fade_time, FLASH * min(values.spread_time, 1), values.color_by == "TIME")
        # A trail's light is shared among its steps.
        return particle.uniforms(moment) | {
            "flight": flight,
            "trail": (min(14 / (values.trail_steps + 1), 0.7), 0, 0, 0),
        }

    def light(self, shading: Shading) -> Any:
        math = shading.math
        now, fade_time, flash_time, by_time = shading.uniform("flight")
        born, dies = shading.attribute("born"), shading.attribute("dies")
        age, life = now - born, dies - born
        left = particle.clamped(shading, (dies - now) / math("MINIMUM", fade_time, life))
        own = shading.tint() * shading.ramp("gradient", shading.attribute("shade") + age / life * by_time)
        cooled = math("MINIMUM", (1 - left) * (1 - left) * 1.3, 1)
        own += (shading.color(EMBER) * shading.mean(own) * 1.6 - own) * cooled
        flash = math("EXPONENT", math("MAXIMUM", age, 0) / flash_time * -1)
        in_trail = math("GREATER_THAN", shading.attribute("trail"), 0)
        trail = particle.along_trail(shading) * (1 + in_trail * (shading.uniform("trail")[0] - 1))
        star = (own + (WHITE_HEAT - own) * (flash * flash * (1 - in_trail * 0.8))) * (
            particle.strength(shading) * trail
        )
        is_rocket = math("LESS_THAN", born, -1e-4)
        rocket = shading.color(ROCKET) * ROCKET_BRIGHTNESS
        return (star + (rocket - star) * is_rocket) * (left * math("GREATER_THAN", age, 0))

"""A spark is white-hot at the burst, burns in its own colour, and cools to an ember as it dies.

One that covers what is behind it keeps its own colour throughout, and only thins out.
"""

from typing import Any, NamedTuple

from ..timeline.moment import Moment
from . import particle
from .shading import Shading, SpotShading, Uniforms, Value

EMBER = (1.0, 0.2, 0.025)
ROCKET = (1.0, 0.5, 0.15)
ROCKET_BRIGHTNESS = 4.0
WHITE_HEAT = 10.0
FLASH = 0.11  # share of the spread in which the white heat falls to a third


class _Spark(NamedTuple):
    color: Any
    age: Any  # in seconds
    left: Any  # from 1 to 0 as it fades
    in_trail: Any
    trail: Any  # its share of a star's strength
    is_rocket: Any


def _gradient(shading: Shading) -> Any:
    now, _, _, by_time = shading.uniform("flight")
    born, dies = shading.attribute("born"), shading.attribute("dies")
    return shading.ramp("gradient", shading.attribute("shade") + (now - born) / (dies - born) * by_time)


def _spark(shading: Shading) -> _Spark:
    math = shading.math
    now, fade_time, _, _ = shading.uniform("flight")
    born, dies = shading.attribute("born"), shading.attribute("dies")
    age, life = now - born, dies - born
    left = particle.clamped(shading, (dies - now) / math("MINIMUM", fade_time, life))
    color = shading.tint() * _gradient(shading)
    in_trail = math("GREATER_THAN", shading.attribute("trail"), 0)
    trail = particle.along_trail(shading) * (1 + in_trail * (shading.uniform("trail")[0] - 1))
    return _Spark(color, age, left, in_trail, trail, math("LESS_THAN", born, -1e-4))


class FireworkLook(particle.Look):
    def uniforms(self, moment: Moment) -> Uniforms:
        values = moment.values
        flight = (moment.seconds, values.fade_time, FLASH * min(values.spread_time, 1), values.color_by == "TIME")
        # A trail's light is shared among its steps.
        return particle.uniforms(moment) | {
            "flight": flight,
            "trail": (min(14 / (values.trail_steps + 1), 0.7), 0, 0, 0),
        }

    def paint(self, shading: Shading) -> tuple[Any, Any]:
        own, age, left, _, trail, is_rocket = _spark(shading)
        color = own + (shading.color(ROCKET) - own) * is_rocket
        return color, (trail + (1 - trail) * is_rocket) * (left * shading.math("GREATER_THAN", age, 0))

    def light(self, shading: Shading) -> Any:
        math, flash_time = shading.math, shading.uniform("flight")[2]
        own, age, left, in_trail, trail, is_rocket = _spark(shading)
        cooled = math("MINIMUM", (1 - left) * (1 - left) * 1.3, 1)
        own += (shading.color(EMBER) * shading.mean(own) * 1.6 - own) * cooled
        flash = math("EXPONENT", math("MAXIMUM", age, 0) / flash_time * -1)
        star = (own + (WHITE_HEAT - own) * (flash * flash * (1 - in_trail * 0.8))) * (
            particle.strength(shading) * trail
        )
        rocket = shading.color(ROCKET) * ROCKET_BRIGHTNESS
        return (star + (rocket - star) * is_rocket) * (left * math("GREATER_THAN", age, 0))


class RealLook(particle.Look):
    """The kernel has worked out every colour, so the nodes need no uniform, and all shells can share a material."""

    def uniforms(self, moment: Moment) -> Uniforms:
        return {"glow": (1, 0, 0, 0)}  # for the `color` attribute

    def paint(self, shading: Shading) -> tuple[Any, Any]:
        return shading.tint(), shading.attribute("strength")

    def light(self, shading: Shading) -> Any:
        return shading.tint() * shading.attribute("strength")

    def coverage(self, shading: SpotShading) -> Any:
        return particle.dot(shading, shading.attribute("softness"))

    def opacity(self, shading: SpotShading) -> Any:
        return particle.clamped(shading, self.coverage(shading) * shading.attribute("strength"))


class ShellLook(FireworkLook):
    """A classic shell is a clean pattern, or with `realistic` a real one that takes its colours from the gradient."""

    def uniforms(self, moment: Moment) -> Uniforms:
        if moment.values.realistic:
            return {"glow": (1, 0, 0, 0), "flight": (0, 1, 1, 0), "trail": (1, 1, 0, 0)}
        return super().uniforms(moment)

    def paint(self, shading: Shading) -> tuple[Any, Any]:
        color, left = super().paint(shading)
        return _either(shading, color, _real_color(shading)), _either(shading, left, shading.attribute("strength"))

    def light(self, shading: Shading) -> Any:
        return _either(shading, super().light(shading), _real_color(shading) * shading.attribute("strength"))

    def coverage(self, shading: SpotShading) -> Any:
        return particle.dot(shading, _either(shading, shading.uniform("glow")[1], shading.attribute("softness")))

    def opacity(self, shading: SpotShading) -> Any:
        real = particle.clamped(shading, self.coverage(shading) * shading.attribute("strength"))
        return _either(shading, super().opacity(shading), real)


def _either(shading: Shading, clean: Value, real: Value) -> Any:
    is_real = shading.uniform("trail")[1]
    return clean * (1 - is_real) + real * is_real


def _real_color(shading: Shading) -> Any:
    return shading.tint() + _gradient(shading) * shading.attribute("painted")

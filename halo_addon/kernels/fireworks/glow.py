"""The light that a picture, a model or a clean pattern casts, as one ball."""

import math

from ...arrays import Array
from ...core.effect import Values
from .. import flight
from ..pyro.smoke import Glow

COVERED = 0.25  # of the square of its size, at a brightness of 1


def glow_of(values: Values, seconds: float, gradient: Array, tint: Array) -> Glow | None:
    """`gradient` has three rows, and `tint` is the mean colour of a picture or a model."""
    formed = values.spread_time + values.hold_time
    left = min(1 - (seconds - formed) / values.fade_time, 1)
    if seconds <= 0 or left <= 0:
        return None
    now = round(seconds / (formed + values.fade_time) * (gradient.shape[1] - 1))
    color = tint * (gradient[:, now] if values.color_by == "TIME" else gradient.mean(axis=1))
    flash = 2 * math.exp(-seconds / 0.08)
    light = (color * left**2 + flash) * (COVERED * values.size**2 * math.sqrt(values.brightness))
    radius = values.size * (0.08 + 0.25 * flight.spread(seconds, values.spread_time, values.drag))
    return Glow((0.0, 0.0, 0.0), radius, tuple(light.tolist()))

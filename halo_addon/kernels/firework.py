"""Draws any firework: its stars fly out to their homes, with trails behind them and a rocket before.

Points are stored as the rocket's, then the stars, then one more copy of the stars for each step of the
trail. A spark is one point, or the four corners of a quad.
"""

from typing import Any

import numpy as np

from ..model.effect import Values
from . import flight
from .canvas import CHUNK, Array, Canvas, buffers, even_sample
from .moment import Moment
from .quads import CORNERS

F32 = np.float32
TRAIL_TAPER = 0.55


class Firework:
    trailed = None
    corners = 1
    holds = True  # it waits until the hold is over before it sinks
    home_settings: tuple[str, ...] = ("particle_size",)  # what `homes` and `diameter` read

    def __init__(self, values: Values, share: float = 1.0, source: Any = None) -> None:
        self.random = np.random.default_rng(values.seed)
        self.tints: Array | None = None
        dealt = self.deal(values, source)
        self._dealt, self._detour_seed = dealt, [values.seed, 4]
        self.kept = even_sample(dealt, share)
        self._luck, self._size, self._weight, self._burn = self.random.random((4, dealt), F32)[:, self.kept]
        self.stars, self.copies = len(self._luck), values.trail_steps + 1
        self.rocket = flight.Rocket(values)
        self._first = self.rocket.count * self.corners
        self.count = self._first + self.copies * self.stars * self.corners
        self._back = np.arange(self.copies + 1) / self.copies
        # Trail sparks fall anywhere between their step and the next, or the steps would show as shells.
        self._stagger = self.random.random((self.copies, self.stars), F32) if self.copies > 1 else None
        if self._stagger is not None:
            self._stagger[0] = 0
        self._shaped: Any = None
        self._drawn_spread: Any = None

    def deal(self, values: Values, source: Any) -> int:
        """Draw the stars' random numbers, and return how many stars there are."""
        raise NotImplementedError

    def homes(self, values: Values) -> Array:
        """Where every dealt star comes to rest."""
        raise NotImplementedError

    def detours(self) -> Array | None:
        """For every dealt star, a second direction to move in, as a share of the burst's size."""
        return np.random.default_rng(self._detour_seed).standard_normal((self._dealt, 3), F32)

    def detour(self, values: Values, times: Array, flown: Array) -> Array:
        """How far along it the stars are. Here they scatter at first, and then fall into place."""
        return 0.4 * values.scatter * flown * (1 - flown)

    def diameter(self, values: Values) -> float:
        return values.particle_size

    def _per_point(self, array: Array) -> Array:
        """From (copies, stars, ...) to a row of numbers for each copy."""
        array = np.broadcast_to(array, (self.copies, self.stars, *array.shape[2:])).astype(F32)
        return (array if self.corners == 1 else array.repeat(self.corners, axis=1)).reshape(self.copies, -1)

    def _shape(self, values: Values, turn: Any) -> None:
        """Work out the formed burst, which every moment of the flight only scales and lowers."""
        homes, back = self.homes(values)[self.kept].astype(F32)[None], self._back[:-1, None].astype(F32)
        self._sizes = self.diameter(values) * (1 + values.size_spread * (2 * self._size - 1)) * (1 - TRAIL_TAPER * back)
        self._corners = CORNERS if turn is None else CORNERS @ turn.T
        if self._stagger is not None:
            fray = np.random.default_rng([values.seed, 3]).standard_normal((self.copies, self.stars, 3), F32)
            homes = homes + fray * (values.trail_scatter * np.sqrt(back))[..., None]
        if turn is not None:
            homes = np.einsum("csi,ji->csj", homes, turn)
        self._formed = self._per_point(homes)
        if self.corners > 1:
            self._formed += (self._sizes[..., None] * self._corners.ravel()).reshape(self.copies, -1)
        self._sinks = self._per_point(0.7 + 0.6 * self._weight[None] if self.holds else 0.9 + 0.2 * self._weight[None])
        # Each is scaled by how much its own flight has changed since the step behind.
        self._lags: list[Array] = []
        detours = self.detours()
        self._aside = None if detours is None else self._per_point(detours[self.kept][None] * F32(values.size))
        if self._stagger is not None:
            lag, wide = self._per_point(self._stagger), self._per_point(self._stagger).repeat(3, axis=1)
            self._lags = [self._formed * wide, self._sinks * lag]
            self._lags += [] if self._aside is None else [self._aside * wide]
        (self._spare,) = buffers(1, 3 * CHUNK)

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        values, turn = moment.values, _turn_toward(moment.eye)
        shape = (values.size, values.size_spread, values.trail_scatter, moment.eye)
        shape += tuple(getattr(values, name) for name in self.home_settings)
        if shape != self._shaped:
            self._shape(values, turn)
            self._shaped = shape
        seconds = moment.seconds
        times = seconds - self._back * values.trail_time
        self._draw_stars(values, times, canvas)
        in_flight = -values.climb_time <= seconds < flight.EMBER_LIFE
        if self._first and canvas.stale("rocket", (seconds, values, moment.eye) if in_flight else None):
            self._draw_rocket(values, seconds, canvas)
        if self.corners == 1 and canvas.stale("radius", (shape, born := int((times[:-1] > 0).sum()))):
            radius = canvas["radius"][self._first :].reshape(self.copies, -1)
            radius[:born], radius[born:] = self._sizes[:born] / 2, 0
        timing = (values.climb_time, values.spread_time, values.hold_time, values.fade_time, values.burn_spread)
        if canvas.stale("lives", (timing, values.trail_time, values.color_by, values.extra_attributes)):
            self._draw_lives(values, canvas)

    def _draw_stars(self, values: Values, times: Array, canvas: Canvas) -> None:
        flown = flight.spread(times, values.spread_time, values.drag).astype(F32)
        sunk = -flight.fall(times - self.holds * (values.spread_time + values.hold_time), values.gravity).astype(F32)
        aside = self.detour(values, times, flown).astype(F32)
        if not canvas.stale("stars", (self._shaped, flown.tobytes(), sunk.tobytes(), aside.tobytes())):
            return
        outward = [(self._formed, flown[:-1, None])]
        downward = [(self._sinks, sunk[:-1, None])] if sunk.any() else []
        sideways = [(self._aside, aside[:-1, None])] if self._aside is not None and aside.any() else []
        for terms, lag, scale in zip((outward, downward, sideways), self._lags, (flown, sunk, aside), strict=False):
            if terms:
                terms.append((lag, (scale[1:] - scale[:-1])[:, None]))
        position = canvas["position"][self._first :].reshape(self.copies, -1)
        each = self.stars * self.corners
        rows, width = max(CHUNK // each, 1), min(each, CHUNK)
        for row in range(0, self.copies, rows):
            for start in range(0, each, width):
                copies, points = slice(row, row + rows), slice(start, start + width)
                numbers = slice(3 * start, 3 * points.stop)
                out = position[copies, numbers]
                np.multiply(outward[0][0][copies, numbers], outward[0][1][copies], out=out)
                for target, terms, columns in (
                    (out, outward[1:] + sideways, numbers),
                    (out[:, 2::3], downward, points),
                ):
                    for array, scale in terms:
                        spare = self._spare[: target.size].reshape(target.shape)
                        target += np.multiply(array[copies, columns], scale[copies], out=spare)

    def _draw_rocket(self, values: Values, seconds: float, canvas: Canvas) -> None:
        place, diameter = self.rocket.at(values, seconds)
        if self.corners == 1:
            canvas["radius"][: self._first] = diameter / 2
        else:
            place = (place[:, None] + diameter[:, None, None] * self._corners).reshape(-1, 3)
        canvas["position"][: self._first] = place

    def _draw_lives(self, values: Values, canvas: Canvas) -> None:
        """What the look needs to know of each spark. None of it changes in flight."""
        trail = self._back[:-1, None] + (0 if self._stagger is None else self._stagger / self.copies)
        delay = trail * values.trail_time
        dies = values.spread_time + values.hold_time + values.fade_time * (1 - values.burn_spread * self._burn)
        shade = self._luck if values.color_by == "RANDOM" else np.zeros(1)
        if values.color_by in ("WIDTH", "HEIGHT"):
            along = self.homes(values._replace(size=1.0))[:, 0 if values.color_by == "WIDTH" else 2]
            shade = ((along - along.min()) / max(np.ptp(along), 1e-9))[self.kept]
        rocket_born, rocket_dies = self.rocket.lives(values)
        glitter = self._luck[None] if self._stagger is None else (self._luck + self._stagger) % 1
        attributes = {
            "born": (rocket_born - 1e-3, delay),
            "dies": (rocket_dies, dies + delay),
            "trail": (0.0, trail),
            "shade": (0.0, shade[None]),
            "random": (self.rocket.luck, glitter),
        }
        # A picture's colours come from its image, but for an export.
        if self.corners == 1 or values.extra_attributes:
            attributes["tint"] = (1.0, np.ones((1, 1, 3)) if self.tints is None else self.tints[self.kept][None])
        for name, (of_rocket, of_stars) in attributes.items():
            canvas[name][: self._first] = np.repeat(of_rocket, self.corners) if np.ndim(of_rocket) else of_rocket
            canvas[name][self._first :].reshape(self.copies, -1)[:] = self._per_point(of_stars)


def _turn_toward(eye: Any) -> Array | None:
    """The rotation that lays the XZ plane across the camera's view, upright in its picture."""
    if eye is None:
        return None
    right, up, backward = np.array(eye, F32)[:3, :3].T
    axes = np.stack([right, -backward, up], axis=1)
    return axes / np.maximum(np.linalg.norm(axes, axis=0), F32(1e-12))

"""Draws any firework: its stars fly out to their homes, with trails behind them and a rocket before.

Points are stored as the rocket's, then the stars, then one more copy of the stars for each step of the
trail. A spark is one point, or the four corners of a quad.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...arrays import Array, even_sample
from ...core.effect import Values
from ...timeline.moment import Moment
from .. import flight
from ..canvas import Canvas
from ..mixing import Mixer, scale_and_shift
from ..quads import CORNERS

F32 = np.float32
TRAIL_TAPER = 0.55
STRAYS = 2741  # stars after which the ways to stray and to sink repeat; a prime, so that they form no rows
STAGGERS = 12  # different delays within each step of a trail, without which the steps would show as shells


class Firework:
    corners = 1
    holds = True  # it waits until the hold is over before it sinks
    home_settings: tuple[str, ...] = ("particle_size",)  # what `homes` and `diameter` read

    def __init__(self, values: Values, share: float = 1.0, source: object = None) -> None:
        self.random = np.random.default_rng(values.seed)
        self.tints: Array | None = None
        total, self.copies = self.randomize(values, source), values.trail_steps + 1
        self.kept = even_sample(total, share)
        luck, detours = self.random.random((3, total), F32), self.detours(total)
        weights = self.random.random(STRAYS if detours is None else len(detours), F32)
        if self.copies > 1:  # stars that share a delay should not be neighbours
            self.kept = self.random.permutation(np.arange(total)[self.kept])
        self._luck, self._size, self._burn = luck[:, self.kept]
        ways = np.arange(min(total, len(weights))) if isinstance(self.kept, slice) else self.kept % len(weights)
        self._weight, self._detours = weights[ways], None if detours is None else detours[ways]
        self.stars, self.rocket = len(self._luck), flight.Rocket(values)
        self._first = self.rocket.count * self.corners
        self.count = self._first + self.copies * self.stars * self.corners

        self._mixer = Mixer(self.copies, self.stars, self.corners, STAGGERS) if self.copies > 1 else None
        self._group_sizes = self._mixer.group_sizes if self._mixer else np.array([self.stars])
        stagger = self.random.random((self.copies, len(self._group_sizes)))
        stagger[0] = 0
        self._back = (np.arange(self.copies)[:, None] + stagger) / self.copies  # how far along the trail, by group
        self._shaped: Any = None

    def randomize(self, values: Values, source: Any) -> int:
        """Draw the stars' random numbers, and return how many stars there are."""
        raise NotImplementedError

    def homes(self, values: Values) -> Array:
        """Where every star comes to rest."""
        raise NotImplementedError

    def detours(self, total: int) -> Array | None:
        """Second directions to move in, as shares of the burst's size. Repeated over the stars."""
        return self.random.standard_normal((STRAYS, 3), F32)

    def detour(self, values: Values, times: Array | float, flown: Array | float) -> Any:
        """How far along their detours the stars are. Here they scatter at first, and then fall into place."""
        return 0.4 * values.scatter * flown * (1 - flown)

    def diameter(self, values: Values) -> float:
        return values.particle_size

    def _per_point(self, array: Array, stars: int) -> Array:
        """From (copies or 1, stars or 1, ...) to a row of numbers for each copy."""
        array = np.broadcast_to(array, (self.copies, stars, *array.shape[2:])).astype(F32)
        return (array if self.corners == 1 else array.repeat(self.corners, axis=1)).reshape(self.copies, -1)

    def _shape(self, values: Values, turn: Array | None) -> None:
        """Work out the formed burst, which every moment of the flight only scales and lowers."""
        homes, back = self.homes(values)[self.kept].astype(F32)[None], self._back[:, :1].astype(F32)
        self._sizes = self.diameter(values) * (1 + values.size_spread * (2 * self._size - 1)) * (1 - TRAIL_TAPER * back)
        self._corners = CORNERS if turn is None else CORNERS @ turn.T
        if self.copies > 1:
            fray = np.random.default_rng([values.seed, 3]).standard_normal((self.copies, self.stars, 3), F32)
            homes = homes + fray * (values.trail_scatter * np.sqrt(back))[..., None]
            if self.corners > 1:  # quads that come to rest in one plane would hide each other
                homes[..., 1] += back * (0.01 * values.size)
        self._formed = self._per_point(homes if turn is None else np.einsum("csi,ji->csj", homes, turn), self.stars)
        if self.corners > 1:
            self._formed += (self._sizes[..., None] * self._corners.ravel()).reshape(self.copies, -1)
        ways = len(self._weight)
        self._sinks = self._per_point(1 + (0.6 if self.holds else 0.2) * (self._weight[None] - 0.5), ways)
        self._aside = None if self._detours is None else self._per_point(self._detours[None] * values.size, ways)

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        values, seconds = moment.values, moment.seconds
        shape = (
            values.size,
            values.size_spread,
            values.trail_scatter,
            moment.eye and tuple(row[:3] for row in moment.eye),
        )
        shape += tuple(getattr(values, name) for name in self.home_settings)
        if shape != self._shaped:
            self._shape(values, _turn_toward(moment.eye))
            self._shaped = shape
        down = moment.down or flight.DOWN
        self._draw_stars(values, seconds - self._back * values.trail_time if self._mixer else seconds, down, canvas)
        climbing = min(max(seconds, -values.climb_time - 1e-6), flight.EMBER_LIFE)
        if self._first and canvas.stale("rocket", (climbing, values.climb_time, values.gravity, down, shape)):
            self._draw_rocket(values, climbing, down, canvas)
        if self.corners == 1:
            self._draw_radii(min(max(math.ceil(seconds * self.copies / values.trail_time), 0), self.copies), canvas)
        timing = (values.climb_time, values.spread_time, values.hold_time, values.fade_time, values.burn_spread)
        coloring = values.color_by, values.extra_attributes, *(getattr(values, name) for name in self.home_settings)
        if canvas.stale("lives", (timing, values.trail_time, coloring)):
            self._draw_lives(values, canvas)

    def _draw_stars(self, values: Values, times: Any, down: tuple[float, ...], canvas: Canvas) -> None:
        """`times` is one number, or with trails one for each copy and group."""
        flown = flight.spread(times, values.spread_time, values.drag)
        sunk = flight.fall(times - self.holds * (values.spread_time + values.hold_time), values.gravity)
        strayed = 0.0 if self._aside is None else self.detour(values, times, flown)
        weights = (flown, strayed, sunk)
        if not canvas.stale("stars", (self._shaped, down, *[np.asarray(each).tobytes() for each in weights])):
            return
        position, aside = canvas["position"][self._first :], self._aside
        if self._mixer:
            shapes = [(self._formed, flown), *([(aside, strayed)] if aside is not None and np.any(strayed) else [])]
            drops = [(axis, self._sinks, sunk * share) for axis, share in enumerate(down) if share and sunk.any()]
            self._mixer.mix(position, shapes, drops)
            return
        shift = aside[0] * float(strayed) if aside is not None and strayed else None
        if sunk:
            shift = np.zeros(3 * self._sinks.size, F32) if shift is None else shift
            shift += np.outer(self._sinks[0] * float(sunk), np.array(down, F32)).ravel()
        scale_and_shift(self._formed[0], float(flown), shift, position.reshape(-1))

    def _draw_radii(self, born: int, canvas: Canvas) -> None:
        """Copies that have yet to leave the centre have no size, as thousands in one spot are slow to render."""
        before = canvas.mark("radius")
        if canvas.stale("radius", (self._shaped, born)):
            first, last = sorted((before[1], born)) if before and before[0] == self._shaped else (0, self.copies)
            radius = canvas["radius"][self._first :].reshape(self.copies, -1)
            radius[first:born], radius[born:last] = self._sizes[first:born] / 2, 0

    def _draw_rocket(self, values: Values, seconds: float, down: tuple[float, ...], canvas: Canvas) -> None:
        place, diameter = self.rocket.at(values, seconds, down)
        if self.corners == 1:
            canvas["radius"][: self._first] = diameter / 2
        else:
            place = (place[:, None] + diameter[:, None, None] * self._corners).reshape(-1, 3)
        canvas["position"][: self._first] = place

    def _draw_lives(self, values: Values, canvas: Canvas) -> None:
        """What the look needs to know of each spark. None of it changes in flight."""
        trail = self._back.repeat(self._group_sizes, axis=1)
        delay = trail * values.trail_time
        dies = values.spread_time + values.hold_time + values.fade_time * (1 - values.burn_spread * self._burn)
        shade = self._luck if values.color_by == "RANDOM" else np.zeros(1)
        if values.color_by in ("WIDTH", "HEIGHT"):
            along = self.homes(values._replace(size=1.0))[:, 0 if values.color_by == "WIDTH" else 2]
            shade = ((along - along.min()) / max(np.ptp(along), 1e-9))[self.kept]
        rocket_born, rocket_dies = self.rocket.lives(values)
        attributes = {
            "born": (rocket_born - 1e-3, delay),
            "dies": (rocket_dies, dies + delay),
            "trail": (0.0, trail),
            "shade": (0.0, shade[None]),
            "random": (self.rocket.luck, (self._luck + trail * 977) % 1),
        }
        # A picture's colours come from its image, but for an export.
        if self.corners == 1 or values.extra_attributes:
            attributes["tint"] = (1.0, np.ones((1, 1, 3)) if self.tints is None else self.tints[self.kept][None])
        for name, (of_rocket, of_stars) in attributes.items():
            canvas[name][: self._first] = np.repeat(of_rocket, self.corners) if np.ndim(of_rocket) else of_rocket
            canvas[name][self._first :].reshape(self.copies, -1)[:] = self._per_point(of_stars, self.stars)


def _turn_toward(eye: Sequence[Sequence[float]] | None) -> Array | None:
    """The rotation that lays the XZ plane across the camera's view, upright in its picture."""
    if eye is None:
        return None
    right, up, backward = np.array(eye, F32)[:3, :3].T
    axes = np.stack([right, -backward, up], axis=1)
    return axes / np.maximum(np.linalg.norm(axes, axis=0), F32(1e-12))

"""Morphs any kernel's particles through a list of shapes."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

import numpy as np

from ...arrays import CHUNK, Array, buffers, chunks
from ...shapes import matching
from ...shapes.chosen import Chosen, Target
from ...timeline.moment import Moment
from ..canvas import Canvas, Kernel
from . import timing
from .placing import F32
from .resting import Resting
from .ways import Ways

SWIRL = 0.4  # the widest curve at a swirl of 1, as a share of the shape's width
# Each easing is a polynomial with these factors for t, t² and t³.
EASINGS = {"SMOOTH": (0, 3, -2), "LINEAR": (1, 0, 0), "IN": (0, 1, 0), "OUT": (2, -1, 0)}


class Parts(NamedTuple):
    """What differs between a form and an effect that only morphs to shapes."""

    resting: Callable[[Target, Array | None], Resting]  # particles on a shape, in an order
    moving: Callable[[Callable[[], Kernel]], Kernel]  # gives them the effect's turbulence and loop, or nothing
    own_inputs: Callable[[Moment], Hashable]  # all that `own_points` depends on
    own_points: Callable[[Moment], Array]  # the effect's own particles, to be matched
    shrinking: Callable[[Resting, Moment], float] | None  # of its own particles on a shape; a form's shapes size theirs


class Arrival:
    """A shape's particles, in the order of those that fly to it, and their ways there."""

    def __init__(self, parts: Parts, target: Target, order: Array, ways: Ways) -> None:
        self.resting, self.ways = parts.resting(target, order), ways
        self.kernel, self.canvas = parts.moving(lambda: self.resting), Canvas(len(order))


class Morphing:
    def __init__(self, kernel: Kernel, parts: Parts, chosen: Chosen, seed: int) -> None:
        self.kernel, self.count, self._parts, self._chosen, self._seed = kernel, kernel.count, parts, chosen, seed
        self._plain: dict[int, Resting] = {}  # each shape's particles in their own order, by the shape's number
        self._pairings: dict[int, tuple[Hashable, Array, Array, Array]] = {}  # inputs, partners, starts and ends
        self._arrivals: dict[int, tuple[Hashable, Arrival]] = {}
        self._scalars, self._vectors = buffers(2, CHUNK), buffers(3, 3 * CHUNK)

    def _resting(self, number: int) -> Resting:
        if number not in self._plain:
            self._plain[number] = self._parts.resting(self._chosen.targets[number - 1], None)
        return self._plain[number]

    def _pairing(self, number: int, moment: Moment) -> tuple[Hashable, Array, Array, Array]:
        """From the shape before to this one. Shape 0 is the effect itself."""
        then = moment.at(timing.matched_at(moment, number - 1))
        shapes = [self._resting(each) for each in (number - 1, number) if each]
        inputs = *(each.match_inputs(then) for each in shapes), number == 1 and self._parts.own_inputs(then)
        if number not in self._pairings or self._pairings[number][0] != inputs:
            start = shapes[0].to_match(then) if number > 1 else self._parts.own_points(then)
            end = shapes[-1].to_match(then)
            self._pairings[number] = (
                inputs,
                matching.match(start, end, partial(self._chosen.progress, self.count)),
                start,
                end,
            )
        return self._pairings[number]

    def _arrival(self, number: int, moment: Moment) -> Arrival:
        pairings = [self._pairing(each + 1, moment) for each in range(number)]
        inputs: Hashable = tuple(each[0] for each in pairings)
        if number not in self._arrivals or self._arrivals[number][0] != inputs:
            before = order = np.arange(self.count)
            for _, partners, _, _ in pairings:
                before, order = order, partners[order]
            start, end = pairings[-1][2][before], pairings[-1][3][order]
            near = {each: kept for each, kept in self._arrivals.items() if abs(each - number) <= 2}
            arrival = Arrival(self._parts, self._chosen.targets[number - 1], order, Ways(start, end, self._seed))
            self._arrivals = near | {number: (inputs, arrival)}
        return self._arrivals[number][1]

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        values, own, shrinking = moment.values, canvas, self._parts.shrinking
        for name in ("position", "radius", "tint", "tinted"):
            own = own.diverting(name)
        self.kernel.draw(moment, own)
        step, share = divmod(timing.amount(moment, len(self._chosen.targets)), 1)
        numbers = (int(step), int(step) + 1) if share else (int(step),)
        arrivals = [self._arrival(number, moment) for number in numbers if number]
        for arrival in arrivals:
            arrival.kernel.draw(moment, arrival.canvas)
            if shrinking:
                np.multiply(own["radius"], F32(shrinking(arrival.resting, moment)), out=arrival.canvas["radius"])
        ends = [own] * (not step) + [arrival.canvas for arrival in arrivals]
        names = ["position", "radius"]
        has_colors = any(end["tinted"][0] for end in ends)
        timed = share, values.morph_stagger, values.morph_order, values.morph_easing
        if canvas.stale("tint", has_colors and (timed, arrivals, values.shape_colors)):
            names += ["tint", "tinted"]
        is_shaped = shrinking is not None and canvas.stale("shaped", bool(step) or (timed, arrivals))
        if is_shaped:
            canvas["shaped"][:] = bool(step)
        if share:
            self._blend(moment, canvas, share, (ends[0], ends[1]), arrivals[-1], names, is_shaped and not step)
        else:
            for name in names:
                canvas[name][:] = ends[0][name]

    def _blend(
        self,
        moment: Moment,
        canvas: Canvas,
        share: float,
        ends: tuple[Canvas, Canvas],
        arrival: Arrival,
        names: list[str],
        leaves_home: bool,
    ) -> None:
        values, delays = moment.values, arrival.ways.delays(moment.values.morph_order)
        stagger, (first, second, third) = values.morph_stagger, map(F32, EASINGS[values.morph_easing])
        width = arrival.resting.placing(moment).box(arrival.resting.shape).width
        curve = F32(4 * SWIRL * values.morph_swirl * width)
        arrays = {name: (ends[0][name], ends[1][name], canvas[name]) for name in names}
        for part in chunks(self.count):
            length = part.stop - part.start
            time, way = (buffer[:length] for buffer in self._scalars)
            ways, work, aside = (buffer[: 3 * length] for buffer in self._vectors)
            np.multiply(delays[part], F32(-stagger / (1 - stagger)), out=time)
            time += F32(share / (1 - stagger))
            np.clip(time, F32(0), F32(1), out=time)
            np.multiply(time, third, out=way)
            for factor in (second, first):
                way += factor
                way *= time
            ways[0::3] = ways[1::3] = ways[2::3] = way
            if leaves_home:
                canvas["shaped"][part] = way
            for name, three in arrays.items():
                start, end, out = (each[part].ravel() for each in three)
                step = np.subtract(end, start, out=work[: len(out)])
                if curve and name == "position":
                    np.subtract(F32(1), ways, out=aside)
                    aside *= arrival.ways.swirl[part].ravel()
                    aside *= curve
                    step += aside
                step *= way if len(out) == length else ways
                np.add(start, step, out=out)

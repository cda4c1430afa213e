"""Gives an effect's kernel its morph and its dissolve."""

import math
from collections.abc import Callable, Hashable

import numpy as np

from ...arrays import Array
from ...core.effect import ParticleEffect, Values
from ...core.settings import Section, Use
from ...effects import features, shapes
from ...shapes.chosen import Chosen, Target
from ...timeline.moment import Moment
from ..canvas import Canvas, Kernel
from . import timing
from .dissolve import Dissolving
from .form import Form
from .morph import Morphing, Parts
from .placing import F32, Box, placing
from .resting import Resting

DOT = 0.385  # the area of a dot, in its diameter squared
TRAIL = 0.2  # the mean light of a step of a trail, beside its particle's

Moving = Callable[[Callable[[], Kernel]], Kernel]  # gives a kernel the effect's turbulence and loop


def morphing(
    kernel: Kernel, effect: ParticleEffect, values: Values, share: float, chosen: Chosen, moving: Moving
) -> Kernel:
    if not chosen.targets:
        return kernel
    if chosen.own is None:
        return Morphing(kernel, _parts_of_flat(kernel, effect, values), chosen, values.seed)
    own = Form(values, share, chosen)

    def resting(target: Target, order: Array | None) -> Form:
        return Form(values, share, chosen, target, order)

    return Morphing(kernel, Parts(resting, moving, own.match_inputs, own.to_match, None), chosen, values.seed)


def _parts_of_flat(kernel: Kernel, effect: ParticleEffect, values: Values) -> Parts:
    """For an effect that lies in XY. Its turbulence ends where its shapes begin, so that a logo is crisp."""
    ignored = {each.name for feature in (features.TURBULENCE, shapes.MORPH) for each in feature.settings}
    ignored |= {each.name for each in effect.plain if each.section in (Section.LOOK, Section.DISSOLVE, Section.OUTPUT)}
    # These may differ at each frame, so none may change the pairing. `matched_with` pins those that would.
    ignored |= set(effect.named(Use.NOW))
    names = [each.name for each in effect.plain if each.name not in ignored]

    def calm(moment: Moment) -> Moment:
        return moment._replace(values=moment.values._replace(turbulence=0.0, **dict(effect.matched_with)))

    def inputs(moment: Moment) -> Hashable:
        plain = calm(moment).values
        return tuple(getattr(plain, name) for name in names), moment.frame, moment.start, moment.fps, moment.history

    def points(moment: Moment) -> Array:
        kernel.draw(calm(moment), canvas := Canvas(kernel.count))
        canvas["position"][:, 2] = 0
        return canvas["position"]

    def resting(target: Target, order: Array | None) -> Resting:
        return Resting(values, kernel.count, target.shape, target, effect.width, order)

    def shrinking(shape: Resting, moment: Moment) -> float:
        """The factor on each dot's size that keeps the shape's light within `shape_light`."""
        now = moment.values
        light = effect.light(now) * DOT / (3.8 * now.softness + 1.2) * (1 + now.trail_steps * TRAIL)
        is_too_bright = light > now.shape_light * shape.area(moment) and not features.covers(now.blend)
        return math.sqrt(now.shape_light * shape.area(moment) / light) if is_too_bright else 1.0

    return Parts(resting, lambda build: build(), inputs, points, shrinking)


def dissolving(kernel: Kernel, effect: ParticleEffect, values: Values, chosen: Chosen) -> Kernel:
    def box_of(number: int, moment: Moment) -> Box:
        target, width = chosen.targets[number - 1] if number else None, effect.width(moment.values)
        shape = target.shape if target else chosen.own
        if shape is None:
            return Box(np.zeros(3, F32), np.full(3, width / 2, F32))
        return placing(shape, target, moment, width).box(shape)

    def box(moment: Moment) -> Box:
        step, share = divmod(timing.amount(moment, len(chosen.targets)) if chosen.targets else 0, 1)
        start, end = box_of(int(step), moment), box_of(int(step) + bool(share), moment)
        return Box(*(one + (other - one) * F32(share) for one, other in zip(start, end, strict=True)))

    own = chosen.own
    return Dissolving(kernel, box, own and (lambda moment: own.is_model and moment.values.vanish), values.seed)

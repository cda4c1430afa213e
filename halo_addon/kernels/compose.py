"""Wraps an effect's own kernel in those for its features: turbulence, loop, morph, dissolve, fields and trails."""

from collections.abc import Callable
from typing import NamedTuple

from ..core.effect import ParticleEffect, Values, load
from ..core.settings import Use
from ..effects import features, shapes
from ..shapes.chosen import Chosen
from .canvas import Kernel
from .fields import Pushed
from .forms import wrapping
from .forms.posed import Posed
from .motions import Moved
from .trails import Trails
from .turbulence import Turbulence


class Layout(NamedTuple):
    """All that a kernel is built from. For anything else to change, it need only be drawn again."""

    settings: tuple[object, ...]
    loops: bool
    trail_steps: int


def layout(effect: ParticleEffect, values: Values) -> Layout:
    return Layout(
        tuple(getattr(values, name) for name in effect.named(Use.LAYOUT)),
        effect.can(features.LOOP) and bool(values.loop),
        values.trail_steps if effect.can(features.TRAILS) else 0,
    )


def build(effect: ParticleEffect, values: Values, share: float = 1.0, source: object = None) -> Kernel:
    """`share` is the part of the particles to keep, for a lighter viewport."""

    _, loops, trail_steps = layout(effect, values)

    def moving(build_own: Callable[[], Kernel]) -> Kernel:
        def moved() -> Kernel:
            turbulence = Turbulence(values.seed, has_depth=effect.can(shapes.SHAPE))
            return Moved(build_own(), [turbulence]) if effect.can(features.TURBULENCE) else build_own()

        return load(effect.loop)(moved) if loops else moved()

    kernel = moving(lambda: load(effect.kernel)(values, share, source))
    if effect.can(shapes.MORPH) and isinstance(source, Chosen):
        kernel = wrapping.morphing(kernel, effect, values, share, source, moving)
    if effect.can(shapes.DISSOLVE) and isinstance(source, Chosen):
        kernel = wrapping.dissolving(kernel, effect, values, source)
    if isinstance(source, Chosen) and (models := [shape for shape in source.shapes if shape.is_model]):
        kernel = Posed(kernel, models)
    kernel = Pushed(kernel, effect)
    return Trails(kernel, trail_steps) if trail_steps else kernel

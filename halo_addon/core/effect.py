"""The declaration of one effect: its settings, what it can do, and the parts that draw it."""

from collections import namedtuple
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from importlib import import_module
from typing import Any, Protocol, Self

from .settings import Gradient, Link, Number, Setting, Use, check_all, defaults


class Values(Protocol):
    """An effect's settings at one frame: a named tuple with a field for each plain setting."""

    def __getattr__(self, name: str) -> Any: ...

    def _replace(self, **changes: object) -> Self: ...

    def _asdict(self) -> dict[str, Any]: ...


@dataclass(frozen=True, eq=False, repr=False)
class Feature:
    """Something that an effect can do. effects/features.py lists them."""

    name: str
    settings: tuple[Setting, ...] = ()


# A class, or its dotted name inside this package. Names keep numpy from loading when the add-on is enabled.
Part = str | type


def load(part: Part) -> Any:
    if not isinstance(part, str):
        return part
    module, _, name = part.rpartition(".")
    return getattr(import_module(f"..{module}", __package__), name)


def with_defaults(settings: tuple[Setting, ...], **defaults: object) -> tuple[Setting, ...]:
    return tuple(replace(setting, default=defaults.get(setting.name, setting.default)) for setting in settings)


@dataclass(frozen=True, eq=False, repr=False)
class Effect:
    kind: str
    label: str
    own_settings: tuple[Setting, ...]  # may list a feature's too, to place them or to give them other defaults
    _: KW_ONLY
    features: tuple[Feature, ...] = ()
    live: Part  # keeps the Blender object up to date
    cue: str = "start_frame"  # the setting that holds the frame at which t = 0
    rule: Callable[[Values], None] | None = None  # raises if settings do not go together
    limit: Callable[[Values], None] | None = None  # raises if they ask for too much, however they were set
    lifespan: Callable[[Values], tuple[float, float]] | None = None  # seconds around the cue with anything to see
    builds_up: Callable[[Values], bool] = lambda values: False  # whether it has yet to appear at its cue
    hover_radius: Callable[[Values], float] = lambda values: 1.0  # of its hover zone, where `zone_size` is 1
    width: Callable[[Values], float] = lambda values: 1.0  # roughly, in its own space; its size handle is at the edge

    @cached_property
    def settings(self) -> tuple[Setting, ...]:
        own = {setting.name for setting in self.own_settings}
        return *self.own_settings, *(each for has in self.features for each in has.settings if each.name not in own)

    @cached_property
    def plain(self) -> tuple[Setting, ...]:
        return tuple(setting for setting in self.settings if not isinstance(setting, Gradient | Link))

    @cached_property
    def gradients(self) -> tuple[Gradient, ...]:
        return tuple(setting for setting in self.settings if isinstance(setting, Gradient))

    @cached_property
    def links(self) -> tuple[Link, ...]:
        return tuple(setting for setting in self.settings if isinstance(setting, Link) and setting.stored)

    @cached_property
    def values_type(self) -> Any:
        return namedtuple("Values", [setting.name for setting in self.plain])  # pyright: ignore

    def can(self, feature: Feature) -> bool:
        return feature in self.features

    def named(self, *uses: Use) -> tuple[str, ...]:
        return tuple(setting.name for setting in self.plain if setting.use in uses)

    def accepts(self, name: str) -> bool:
        """Whether a user may set this. It says nothing of what the effect can do."""
        return any(setting.name == name for setting in self.settings)

    def complete(self, given: Mapping[str, object]) -> dict[str, Any]:
        """Every setting's checked value: the given one, or the default."""
        complete = defaults(self.settings) | check_all(self.settings, given)
        self.check(self.values(complete))
        return complete

    def check(self, values: Values) -> None:
        for check in (self.rule, self.limit):
            if check:
                check(values)

    def resized(self, settings: Mapping[str, Any], factor: float) -> dict[str, Any]:
        """Its lengths and speeds, for an effect that many times as large."""
        scaled = [each for each in self.plain if isinstance(each, Number) and each.unit in ("length", "speed")]
        return {each.name: min(max(settings[each.name] * factor, each.low), each.high) for each in scaled}

    def values(self, complete: Mapping[str, object]) -> Values:
        return self.values_type(*(complete[setting.name] for setting in self.plain))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ParticleEffect(Effect):
    kernel: Part  # where the particles are
    look: Part  # the light that they give
    geometry: Part = "blender.particles.geometry.PointCloud"
    source: Part | None = None  # reads the scene data that the kernel needs
    light: Callable[[Values], float] = lambda values: 0.0  # of all its particles: diameters squared, times brightness
    matched_with: tuple[tuple[str, float], ...] = ()  # values that give a morph's pairing as well as any others
    loop: Part = "kernels.loop.Loop"  # how it hides the seam, if it can loop
    live: Part = "blender.particles.live.LiveParticles"

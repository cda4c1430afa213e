"""The declaration of one effect: its settings, and the names of the parts that draw it."""

from collections import namedtuple
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from .settings import Gradient, Link, Setting, Use, check_all, defaults

# An effect's settings at one frame: a named tuple with a field for each plain setting.
Values = Any


def with_defaults(settings: tuple[Setting, ...], **defaults: Any) -> tuple[Setting, ...]:
    return tuple(replace(setting, default=defaults.get(setting.name, setting.default)) for setting in settings)


@dataclass(frozen=True)
class Effect:
    kind: str
    label: str
    settings: tuple[Setting, ...]
    # Parts are named, not imported, so that enabling the add-on does not load numpy.
    kernel: str  # "module.Class" in kernels/
    look: str  # a module in looks/
    body: str = "points"  # a module in blender/bodies/
    source: str = ""  # a module in blender/sources/, which reads scene data for the kernel
    rule: Callable[[Values], None] | None = None  # raises if settings do not go together
    limit: Callable[[Values], None] | None = None  # raises if they ask for too much, however they were set
    lifespan: Callable[[Values], tuple[float, float]] | None = None  # seconds around `cue` with anything to see
    cue: str = "start_frame"  # the setting that holds the frame at which t = 0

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

    def named(self, *uses: Use) -> tuple[str, ...]:
        return tuple(setting.name for setting in self.plain if setting.use in uses)

    def has(self, name: str) -> bool:
        return any(setting.name == name for setting in self.settings)

    def complete(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every setting's checked value: the given one, or the default."""
        complete = defaults(self.settings) | check_all(self.settings, given)
        self.check(self.values(complete))
        return complete

    def check(self, values: Values) -> None:
        for check in (self.rule, self.limit):
            if check:
                check(values)

    def values(self, complete: Mapping[str, Any]) -> Values:
        return self.values_type(*(complete[setting.name] for setting in self.plain))

"""Kinds of setting. One declaration gives the property, the panel row, the check and the reference."""

import json
import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, auto
from typing import Any, TypeGuard

from .color import RGB, from_hex
from .errors import HaloError, brief, unknown

LAST_FRAME = 1_048_574  # Blender's own limit
FAR = 100_000.0  # the limit of a length
MAX_STOPS = 32  # of a colour ramp


class Section(Enum):
    SHAPE = "Shape"
    MOTION = "Motion"
    LOOK = "Look"
    MORPH = "Morph"
    DISSOLVE = "Dissolve"
    INTERACTION = "Interaction"
    OUTPUT = "Output"


class Use(Enum):
    """How an effect reads a setting, which decides whether Blender offers keys on it."""

    NOW = auto()  # only its value at this frame matters
    TRACED = auto()  # its past is used where it can be known
    SUMMED = auto()  # its whole past matters: a rate, or a switch
    FIXED = auto()  # no keys
    LAYOUT = auto()  # no keys, and a change builds the kernel anew

    @property
    def keyable(self) -> bool:
        return self not in (Use.FIXED, Use.LAYOUT)


# Each method that a dataclass makes is compiled as the add-on is enabled, so these have only what they need.
@dataclass(frozen=True, eq=False, repr=False)
class Setting:
    name: str
    default: Any
    tip: str
    _: KW_ONLY
    section: Section = Section.SHAPE
    use: Use = Use.NOW
    title: str = ""
    portable: bool = True  # False for what belongs to one shot, and so stays out of a saved preset
    in_older_files: Any = None  # its value in a .blend saved before it existed, if that is not the default

    @property
    def label(self) -> str:
        return self.title or self.name.replace("_", " ").title()

    @property
    def allowed(self) -> str:
        raise NotImplementedError

    def _accept(self, value: object) -> Any | None:
        """The value in its plain form, or None if it is not allowed."""
        raise NotImplementedError

    def check(self, value: object) -> Any:
        accepted = self._accept(value)
        if accepted is None:
            raise HaloError(f"'{self.name}' must be {self.allowed}, not {brief(value)}.")
        return accepted

    def parse(self, text: str) -> Any:
        """Read the value as it is typed on a command line."""
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            value = text
        return self.check(value)


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


@dataclass(frozen=True, eq=False, repr=False)
class Number(Setting):
    low: float = 0.0
    high: float = 1.0
    soft: tuple[float, float] | None = None  # the slider's range
    unit: str = ""  # "length", "seconds", "speed", "acceleration", "factor" or "percent"

    @property
    def allowed(self) -> str:
        return f"a number from {self.low:,.10g} to {self.high:,.10g}"

    def parse(self, text: str) -> Any:
        try:
            value: Any = float(text)
        except ValueError:
            return self.check(text)
        return self.check(int(value) if value.is_integer() else value)

    def _accept(self, value: object) -> Any | None:
        return float(value) if _is_number(value) and self.low <= value <= self.high else None


class Integer(Number):
    @property
    def allowed(self) -> str:
        return f"a whole number from {self.low:,} to {self.high:,}"

    def _accept(self, value: object) -> Any | None:
        number = super()._accept(value)
        return int(number) if number is not None and number.is_integer() else None


class Switch(Setting):
    @property
    def allowed(self) -> str:
        return "true or false"

    def parse(self, text: str) -> Any:
        return super().parse({"on": "true", "off": "false"}.get(text.lower(), text.lower()))

    def _accept(self, value: object) -> Any | None:
        return bool(value) if not hasattr(value, "__len__") and value in (True, False) else None


@dataclass(frozen=True, eq=False, repr=False)
class Choice(Setting):
    # (identifier, tooltip). Blender saves an item's place in this list, so only ever append.
    items: tuple[tuple[str, str], ...] = ()

    @property
    def allowed(self) -> str:
        return "one of " + ", ".join(name for name, _ in self.items)

    def _accept(self, value: object) -> Any | None:
        return value.upper() if isinstance(value, str) and value.upper() in dict(self.items) else None


@dataclass(frozen=True, eq=False, repr=False)
class Text(Setting):
    longest: int = 500

    @property
    def allowed(self) -> str:
        return f"text of at most {self.longest} characters"

    def parse(self, text: str) -> Any:
        return self.check(text)

    def _accept(self, value: object) -> Any | None:
        return value if isinstance(value, str) and len(value) <= self.longest else None


def _as_color(value: Any) -> RGB | None:
    if isinstance(value, str):
        return from_hex(value)
    if not hasattr(value, "__len__") or isinstance(value, Mapping) or len(value) != 3:
        return None
    if not all(_is_number(part) and 0 <= part <= 1000 for part in value):
        return None
    red, green, blue = (float(part) for part in value)
    return red, green, blue


class Triple(Setting):
    """Three numbers, which Blender holds as an array."""


@dataclass(frozen=True, eq=False, repr=False)
class Vector(Triple):
    unit: str = ""  # as for a Number

    @property
    def allowed(self) -> str:
        return f"[x, y, z], each from {-FAR:,.0f} to {FAR:,.0f}"

    def parse(self, text: str) -> Any:
        return super().parse(text if text.lstrip().startswith("[") else f"[{text}]")

    def _accept(self, value: Any) -> Any | None:
        is_three = hasattr(value, "__len__") and not isinstance(value, Mapping) and len(value) == 3
        is_valid = is_three and all(_is_number(part) and abs(part) <= FAR for part in value)
        return tuple(float(part) for part in value) if is_valid else None


class Color(Triple):
    @property
    def allowed(self) -> str:
        return 'a colour, as "#RRGGBB" or linear [r, g, b]'

    def parse(self, text: str) -> Any:
        return self.check(text) if from_hex(text) else super().parse(text)

    def _accept(self, value: object) -> Any | None:
        return _as_color(value)


class Gradient(Setting):
    """Lives in the effect's material as a colour ramp, not in its property group."""

    @property
    def allowed(self) -> str:
        return f"a list of 1 to {MAX_STOPS} colours, or of [position from 0 to 1, colour] pairs"

    def parse(self, text: str) -> Any:
        return super().parse(text) if text.lstrip().startswith("[") else self.check(text.split(","))

    def _accept(self, value: Any) -> Any | None:
        if isinstance(value, str):
            value = [value]
        if not isinstance(value, list | tuple) or not 1 <= len(value) <= MAX_STOPS:
            return None
        stops = []
        for index, stop in enumerate(value):
            paired = isinstance(stop, list | tuple) and len(stop) == 2
            position, written = stop if paired else (index / max(len(value) - 1, 1), stop)
            color = _as_color(written)
            if color is None or not (_is_number(position) and 0 <= position <= 1):
                return None
            stops.append((float(position), color))
        return tuple(sorted(stops, key=lambda stop: stop[0]))


@dataclass(frozen=True, eq=False, repr=False)
class Link(Setting):
    """Points at a piece of Blender's data. As text, it is a file to load or an object's name."""

    data_type: str = "Object"
    stored: bool = True  # False if it is needed only to add the effect
    # For a link that is more than one pointer, dotted names inside this package:
    store: str = field(default="blender.stores.Store", kw_only=True)  # the class that keeps it in Blender
    panel: str = field(default="ui.panels.draw_link", kw_only=True)  # the function that draws it

    @property
    def is_file(self) -> bool:
        return self.data_type != "Object"

    @property
    def allowed(self) -> str:
        return f"a file's path or a Blender {self.data_type}" if self.is_file else "an object or its name"

    def parse(self, text: str) -> Any:
        return self.check(text)

    def check(self, value: object) -> Any:
        return None if value is None else super().check(value)

    def with_files(self, value: Any, change: "Callable[[Link, Any], Any]") -> Any:
        """The value, with whatever stands for a file in it replaced by `change(its link, it)`."""
        return change(self, value) if self.is_file and value else value

    def _accept(self, value: object) -> Any | None:
        if isinstance(value, str | os.PathLike):
            return os.fspath(value)
        return value if any(kind.__name__ == self.data_type for kind in type(value).__mro__) else None


def find(settings: Iterable[Setting], name: str, what: str = "setting") -> Setting:
    by_name = {setting.name: setting for setting in settings}
    if name not in by_name:
        raise unknown(what, name, by_name)
    return by_name[name]


def check_all(settings: Iterable[Setting], given: Mapping[str, Any], what: str = "setting") -> dict[str, Any]:
    declared = tuple(settings)
    return {name: find(declared, name, what).check(value) for name, value in given.items()}


def defaults(settings: Iterable[Setting]) -> dict[str, Any]:
    return {setting.name: setting.check(setting.default) for setting in settings}

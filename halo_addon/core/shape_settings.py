"""Settings that name a shape, or a list of shapes."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .errors import HaloError, brief
from .settings import Choice, Link, Setting, Text, Use, check_all

BUILT_IN = (
    ("SPHERE", "A ball"),
    ("CUBE", "A box"),
    ("TORUS", "A thick ring"),
    ("MONKEY", "Suzanne"),
    ("RING", "A circle's line"),
    ("DISC", "A filled circle"),
    ("PLANE", "A filled square"),
    ("LINE", "A straight line"),
    ("HEART", "A filled heart"),
    ("STAR", "A filled star"),
    ("POINT", "A single point"),
)
# A shape comes from exactly one of these. Blender saves their places in this list, so only ever append.
SOURCES: tuple[Setting, ...] = (
    Choice("built_in", "SPHERE", "One of Halo FX's own shapes", BUILT_IN, use=Use.FIXED, title="Built-in"),
    Link("picture", None, "A picture or an SVG file", "Image"),
    Text("text", "Text", "Words, where \\n starts a new line", use=Use.FIXED),
    Link("object", None, "An object with its children, followed as it moves and deforms"),
)
FONT = Link("font", None, "Font of the text", "VectorFont")
MAX_SHAPES = 64


def is_built_in(name: str) -> bool:
    return name.upper() in dict(BUILT_IN)


@dataclass(frozen=True, eq=False, repr=False)
class Shape(Link):
    """Checked, it is a dict with one of SOURCES, or text: an object's name, a built-in's, or a picture's path."""

    options: tuple[Setting, ...] = ()  # more that the dict may hold
    store: str = field(default="blender.shapes.store.ShapeStore", kw_only=True)
    panel: str = field(default="ui.shapes.draw_shape", kw_only=True)

    @property
    def allowed(self) -> str:
        return 'a picture\'s or an SVG\'s path, an object, a built-in shape\'s name, or {"text": "Hello"}'

    def parse(self, text: str) -> Any:
        if not text.lstrip().startswith(("{", "[")):
            return self.check(text)
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            raise HaloError(f"'{self.name}' starts like JSON, but is broken: {brief(text)}.") from None
        return self.check(value)

    def check(self, value: object) -> Any:
        if isinstance(value, str) and value:
            return value
        if isinstance(value, os.PathLike):
            return {"picture": os.fspath(value)}
        for link in (each for each in SOURCES if isinstance(each, Link)):
            if not isinstance(value, str) and link._accept(value) is not None:
                return {link.name: value}
        sources = [each.name for each in SOURCES if isinstance(value, Mapping) and each.name in value]
        if not isinstance(value, Mapping) or len(sources) != 1:
            raise HaloError(f"'{self.name}' must be {self.allowed}, not {brief(value)}.")
        return check_all((*SOURCES, FONT, *self.options), value, f"part of '{self.name}'")

    def with_files(self, value: Any, change: Callable[[Link, Any], Any]) -> Any:
        if isinstance(value, str):
            value = {"built_in": value.upper()} if is_built_in(value) else {"picture": value}
        links = {each.name: each for each in (*SOURCES, FONT) if isinstance(each, Link)}
        return {name: links[name].with_files(part, change) if name in links else part for name, part in value.items()}


@dataclass(frozen=True, eq=False, repr=False)
class Shapes(Shape):
    store: str = field(default="blender.shapes.store.ShapeListStore", kw_only=True)
    panel: str = field(default="ui.shapes.draw_shapes", kw_only=True)

    @property
    def allowed(self) -> str:
        return f"a list of up to {MAX_SHAPES} shapes, each {super().allowed}"

    def check(self, value: object) -> Any:
        shapes = value if isinstance(value, list | tuple) else [] if value in (None, "") else [value]
        if len(shapes) > MAX_SHAPES:
            raise HaloError(f"'{self.name}' has {len(shapes):,} shapes; the limit is {MAX_SHAPES}.")
        return [Shape.check(self, each) for each in shapes]

    def with_files(self, value: Any, change: Callable[[Link, Any], Any]) -> Any:
        return [Shape.with_files(self, each, change) for each in value]

"""The settings by which Blender's force fields push an effect's particles."""

from dataclasses import dataclass
from typing import Any

from ..core.settings import Link, Number, Use
from .common import INTERACTION, seconds

MAX_FIELDS = 256


@dataclass(frozen=True)
class FieldList(Link):
    """Kept as a collection, as Blender keeps a simulation's fields. A list gets a collection of its own."""

    data_type: str = "Collection"

    @property
    def is_file(self) -> bool:
        return False

    @property
    def allowed(self) -> str:
        return f"a collection, or a list of up to {MAX_FIELDS} force field objects, or their names"

    def parse(self, text: str) -> Any:
        """A JSON list, or names with commas between them."""
        is_json = text.lstrip().startswith("[")
        return super(Link, self).parse(text) if is_json else self.check(text)

    def _accept(self, value: Any) -> Any | None:
        if isinstance(value, str) or _is(value, "Collection"):
            return value
        is_list = hasattr(value, "__len__") and hasattr(value, "__iter__") and not isinstance(value, dict)
        listed = [value] if _is(value, "Object") else list(value) if is_list else [None]
        is_allowed = all(isinstance(each, str) or _is(each, "Object") or _is(each, "Collection") for each in listed)
        return listed if is_allowed and len(listed) <= MAX_FIELDS else None


def _is(value: object, data_type: str) -> bool:
    return any(kind.__name__ == data_type for kind in type(value).__mro__)


SETTINGS = (
    FieldList(
        "fields", None, "Force, Vortex, Wind and Turbulence fields that push the particles",
        section=INTERACTION, use=Use.FIXED, portable=False,
        store="blender.field_lists.FieldStore", panel="ui.fields.draw",
    ),
    Number("field_strength", 1.0, "How much of the fields' push the particles feel", -1000, 1000, (0, 2),
           section=INTERACTION),
    seconds("settle_time", 1.0, "Time in which the wake of a field closes. 0 leaves no wake", 5, section=INTERACTION),
)  # fmt: skip

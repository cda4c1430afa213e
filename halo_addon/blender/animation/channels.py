"""What Blender knows about one animatable number: its default, its range and its type."""

import math
from dataclasses import replace
from typing import Any

import bpy
from bpy.types import ID

from ...timeline.history import Track
from .readings import Reading, mapped

_ALMOST_ONE = 1 - 2**-23  # above it, a switch is on
_VAST = 2**31 - 1  # a limit this far out is none


class Channel:
    """One element of a property. Raises ValueError if the path leads to none."""

    def __init__(self, owner: ID, path: str, index: int) -> None:
        found: Any = owner.path_resolve(path, False)
        if not isinstance(found, bpy.types.bpy_prop):  # pyright: ignore
            raise ValueError(path)
        self.path, self.index, self.struct = path, index, found.data
        self.is_custom = path.endswith('"]')
        if self.is_custom:
            self.name, self.definition = bpy.utils.unescape_identifier(path[path.rindex('["') + 2 : -2]), None
        else:
            self.name = path.rpartition(".")[2]
            self.definition = self.struct.bl_rna.properties[self.name]

    def _custom(self) -> dict[str, Any]:
        return self.struct.id_properties_ui(self.name).as_dict()

    @property
    def default(self) -> float:
        """What the NLA's lowest strip blends with."""
        if self.definition is None:
            default = self._custom().get("default", 0)
        elif self.definition.type == "ENUM":
            default = getattr(self.definition.enum_items.get(self.definition.default), "value", 0)
        else:
            default = self.definition.default_array[:] if self.definition.is_array else self.definition.default
        return float(default[self.index] if isinstance(default, list | tuple) else default)

    @property
    def combines_by(self) -> str:
        """How a Combine strip treats it: "ADD", "MULTIPLY", or "" where Blender does not tell us."""
        definition = self.definition
        subtype = definition.subtype if definition else self._custom().get("subtype")
        if subtype == "QUATERNION":
            return ""
        if self.name in ("scale", "delta_scale") and isinstance(self.struct, bpy.types.Object | bpy.types.PoseBone):
            return "MULTIPLY" if definition else "ADD"
        return "" if definition and not definition.is_runtime and subtype == "XYZ" else "ADD"

    def as_stored(self, raw: Reading) -> Reading:
        """Blender fits an animated value to the property's type and range."""
        if self.definition is None:
            value, limits = self.struct[self.name], self._custom()
            kind = type(value[0] if hasattr(value, "__len__") else value)
            low, high = limits.get("min", -math.inf), limits.get("max", math.inf)
            is_editable = low > -_VAST or high < _VAST
        else:
            kind = {"BOOLEAN": bool, "FLOAT": float}.get(self.definition.type, int)
            low, high = getattr(self.definition, "hard_min", -math.inf), getattr(self.definition, "hard_max", math.inf)
            is_editable = isinstance(self.struct, bpy.types.ShapeKey) and self.name == "value"
            if is_editable:
                low, high = self.struct.slider_min, self.struct.slider_max
        if kind is bool:
            return mapped(lambda value: value > _ALMOST_ONE, raw)

        def fit(value: float) -> float:
            return kind(min(max(value, low), high))

        if not isinstance(raw, Track):
            return fit(raw)
        at, stamp = raw.at, raw.stamp
        if is_editable and not low <= raw.bounds()[0] <= raw.bounds()[1] <= high:
            stamp = stamp, low, high  # an edit of the range changes the values
        return replace(raw, at=lambda frame: fit(at(frame)), stamp=stamp)

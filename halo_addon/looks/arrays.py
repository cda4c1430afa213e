"""Works a look out with numpy, for the `color` attribute. What a setting has turned off is never computed."""

import colorsys
from collections.abc import Callable, Mapping
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from ..arrays import Array
from ..kernels.canvas import Canvas
from .shading import Table, Uniforms

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "SQRT": np.sqrt,
    "SINE": np.sin,
    "EXPONENT": np.exp,
    "ARCTAN2": np.arctan2,
    "FRACT": lambda value: value - np.floor(value),
    "MAXIMUM": np.maximum,
    "MINIMUM": np.minimum,
    "LESS_THAN": lambda a, b: np.less(a, b).astype(np.float32),
    "GREATER_THAN": lambda a, b: np.greater(a, b).astype(np.float32),
}


class Later:
    """An array that is computed when first needed. Numbers are one row and colours three, so they broadcast."""

    def __init__(self, function: Callable[..., Any], *operands: "Later | float") -> None:
        self._function, self._operands, self._value = function, operands, None

    @property
    def value(self) -> Any:
        if self._value is None:
            self._value = self._function(*map(value_of, self._operands))
        return self._value

    def __add__(self, other: "Later | float") -> Any:
        return self if other == 0 else Later(np.add, self, other)

    def __mul__(self, other: "Later | float") -> Any:
        return 0.0 if other == 0 else self if other == 1 else Later(np.multiply, self, other)

    def __sub__(self, other: "Later | float") -> Any:
        return self if other == 0 else Later(np.subtract, self, other)

    def __rsub__(self, other: "Later | float") -> Any:
        return Later(np.subtract, other, self)

    def __truediv__(self, other: "Later | float") -> Any:
        return Later(np.divide, self, other)

    def __rtruediv__(self, other: "Later | float") -> Any:
        return Later(np.divide, other, self)

    __radd__ = __add__
    __rmul__ = __mul__


def value_of(item: "Later | float") -> Any:
    return item.value if isinstance(item, Later) else np.float32(item)


class Ramped(Later):
    """Colours from a table of three rows. A constant factor goes into the table."""

    def __init__(self, table: Array, place: Later | float) -> None:
        self.table, self.place = table, place
        self.columns = Later(lambda at: (np.reshape(at, -1) * (table.shape[1] - 1) + 0.5).astype(np.int32), place)
        super().__init__(lambda columns: table.take(columns, axis=1, mode="clip"), self.columns)

    def __mul__(self, other: "Later | float") -> Any:
        return super().__mul__(other) if isinstance(other, Later) else Ramped(self.table * other, self.place)

    __rmul__ = __mul__


def write_paint(color: Later | float, opacity: Later | float, rgba: Array) -> None:
    write_color(color, rgba)
    rgba[:, 3] = np.clip(value_of(opacity), 0, 1)


def write_color(light: Later | float, rgba: Array) -> None:
    if isinstance(light, Ramped) and len(columns := light.columns.value) == len(rgba):  # whole colours at a time
        table = np.ones((light.table.shape[1], 4), np.float32)
        table[:, :3] = light.table.T
        table.take(columns, axis=0, mode="clip", out=rgba)
        return
    for channel, values in enumerate((*np.broadcast_to(value_of(light), (3, len(rgba))), 1)):
        rgba[:, channel] = values


class ArrayShading:
    def __init__(self, canvas: Canvas, uniforms: Uniforms, ramps: Mapping[str, Array]) -> None:
        """Each ramp is a table of three rows."""
        self._canvas, self._uniforms, self._ramps = canvas, uniforms, ramps

    def position(self) -> tuple[Any, Any, Any]:
        x, y, z = (Later(column.copy) for column in self._canvas["position"].T)
        return x, y, z

    def attribute(self, name: str) -> Any:
        return Later(lambda: self._canvas[name].T) if self._canvas.has(name) else 0.0

    def tint(self) -> Any:
        return self.attribute("tint")

    def color(self, rgb: tuple[float, float, float]) -> Any:
        return Later(lambda: np.array(rgb, np.float32)[:, None])

    def mean(self, color: Later | float) -> Any:
        return Later(lambda rows: rows.mean(axis=0), color) if isinstance(color, Later) else color

    def power(self, color: Later, exponent: float) -> Any:
        return Later(np.power, color, exponent)

    def to_hsv(self, color: Later) -> tuple[Any, Any, Any]:
        hsv = Later(lambda rows: np.vectorize(colorsys.rgb_to_hsv)(*rows), color)
        hue, saturation, value = (Later(itemgetter(index), hsv) for index in range(3))
        return hue, saturation, value

    def from_hsv(self, hue: Later, saturation: Later, value: Later) -> Any:
        return Later(lambda *hsv: np.array(np.vectorize(colorsys.hsv_to_rgb)(*hsv)), hue, saturation, value)

    def table(self, rows: Table, place: Later | float) -> tuple[Any, Any, Any, Any]:
        places = np.linspace(0, 1, len(rows))
        x, y, z, w = (Later(partial(np.interp, xp=places, fp=column), place) for column in np.transpose(rows))
        return x, y, z, w

    def uniform(self, name: str) -> tuple[Any, Any, Any, Any]:
        return self._uniforms[name]

    def ramp(self, name: str, place: Later | float) -> Any:
        table = self._ramps[name]
        if (table == table[:, :1]).all():
            return 1.0 if (table == 1).all() else Later(lambda: table[:, :1])
        return Ramped(table, place)

    def math(self, operation: str, *operands: "Later | float") -> Any:
        return Later(_OPERATIONS[operation], *operands)

"""The operations that a look may use. Blender turns them into nodes, and `ArrayShading` into colours."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np

from ..kernels.canvas import Array, Canvas

Uniforms = dict[str, tuple[float, float, float, float]]


class Shading(Protocol):
    """Values are numbers or colours, and take + - * and /."""

    def position(self) -> tuple[Any, Any, Any]:
        """The particle's centre, in the object's space."""
        ...

    def attribute(self, name: str) -> Any: ...

    def tint(self) -> Any:
        """The colour that the particle takes from a picture or a model."""
        ...

    def color(self, rgb: tuple[float, float, float]) -> Any: ...

    def mean(self, color: Any) -> Any: ...

    def uniform(self, name: str) -> tuple[Any, Any, Any, Any]: ...

    def ramp(self, name: str, place: Any) -> Any:
        """The colour at `place` in the gradient setting of that name."""
        ...

    def math(self, operation: str, *operands: Any) -> Any:
        """An operation of Blender's Math node."""
        ...


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "SQRT": np.sqrt,
    "SINE": np.sin,
    "EXPONENT": np.exp,
    "LESS_THAN": lambda a, b: np.less(a, b).astype(np.float32),
    "GREATER_THAN": lambda a, b: np.greater(a, b).astype(np.float32),
    "ARCTAN2": np.arctan2,
    "FRACT": lambda value: value - np.floor(value),
    "MAXIMUM": np.maximum,
    "MINIMUM": np.minimum,
}


class ArrayShading:
    """Numbers are columns and colours are rows of three, so that they broadcast together."""

    def __init__(self, canvas: Canvas, uniforms: Uniforms, ramps: Mapping[str, Array]) -> None:
        self._canvas, self._uniforms, self._ramps = canvas, uniforms, ramps

    def position(self) -> tuple[Any, Any, Any]:
        position = self._canvas["position"]
        return position[:, 0:1], position[:, 1:2], position[:, 2:3]

    def attribute(self, name: str) -> Any:
        return self._canvas[name].reshape(self._canvas.count, -1)

    def tint(self) -> Any:
        return self.attribute("tint")

    def color(self, rgb: tuple[float, float, float]) -> Any:
        return np.array([rgb], np.float32)

    def mean(self, color: Any) -> Any:
        return color.mean(axis=1, keepdims=True)

    def uniform(self, name: str) -> tuple[Any, Any, Any, Any]:
        return self._uniforms[name]

    def ramp(self, name: str, place: Any) -> Any:
        table = self._ramps[name]
        return table.take((np.clip(place, 0, 1)[:, 0] * (len(table) - 1) + 0.5).astype(np.intp), axis=0)

    def math(self, operation: str, *operands: Any) -> Any:
        return _OPERATIONS[operation](*operands)

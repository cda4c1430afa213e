"""The operations that a look may use. Blender turns them into nodes, and arrays.py into colours."""

from typing import Any, Protocol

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

"""The operations that a look may use. Blender turns them into nodes, and arrays.py into colours."""

from typing import Any, Protocol

Uniforms = dict[str, tuple[float, float, float, float]]
Table = tuple[tuple[float, float, float, float], ...]  # at most 32 rows, and no negative number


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

    def power(self, color: Any, exponent: float) -> Any: ...

    def to_hsv(self, color: Any) -> tuple[Any, Any, Any]: ...

    def from_hsv(self, hue: Any, saturation: Any, value: Any) -> Any: ...

    def table(self, rows: Table, place: Any) -> tuple[Any, Any, Any, Any]:
        """A blend of the rows on either side of `place`, which is 0 at the first row and 1 at the last."""
        ...

    def uniform(self, name: str) -> tuple[Any, Any, Any, Any]: ...

    def ramp(self, name: str, place: Any) -> Any:
        """The colour at `place` in the gradient setting of that name."""
        ...

    def math(self, operation: str, *operands: Any) -> Any:
        """An operation of Blender's Math node."""
        ...


class SpotShading(Shading, Protocol):
    """Also what differs across a particle or with the view. Only a look's `coverage` may use it."""

    def off_centre(self) -> Any:
        """0 in the middle of the particle, and 1 on the circle that fits it."""
        ...

    def heading(self) -> tuple[Any, Any]:
        """The direction from the middle of a quad."""
        ...

    def depth(self) -> Any:
        """How far a point lies behind the object's origin, as it is seen, in the object's units."""
        ...

    def noise(self, x: Any, y: Any, z: Any, detail: float, roughness: float) -> Any:
        """Blender's Noise Texture."""
        ...

"""Writes a look as GLSL, for our own engine."""

from collections.abc import Callable
from typing import Any

from ..core.color import RGB
from .shading import Table

_OPERATIONS = {
    "SQRT": "sqrt(max({0}, 0.0))",
    "SINE": "sin({0})",
    "EXPONENT": "exp({0})",
    "ARCTAN2": "safe_atan({0}, {1})",
    "FRACT": "fract({0})",
    "FRACTION": "fract({0})",
    "ROUND": "floor({0} + 0.5)",
    "MULTIPLY_ADD": "{0} * {1} + {2}",
    "ABSOLUTE": "abs({0})",
    "MAXIMUM": "max({0}, {1})",
    "MINIMUM": "min({0}, {1})",
    "POWER": "pow(max({0}, 1e-30), {1})",
    "LESS_THAN": "float({0} < {1})",
    "GREATER_THAN": "float({0} > {1})",
}

# What the written code calls. Each gives the same numbers as the node of Blender's that it stands for.
LIBRARY = """
float safe_divide(float a, float b) { return b == 0.0 ? 0.0 : a / b; }
vec3 safe_divide(vec3 a, vec3 b) { return vec3(safe_divide(a.x, b.x), safe_divide(a.y, b.y), safe_divide(a.z, b.z)); }
float safe_atan(float y, float x) { return x == 0.0 && y == 0.0 ? 0.0 : atan(y, x); }

vec3 to_hsv(vec3 c) {
  float most = max(c.r, max(c.g, c.b)), range = most - min(c.r, min(c.g, c.b));
  float sixths = most == c.r ? safe_divide(c.g - c.b, range)
               : most == c.g ? 2.0 + safe_divide(c.b - c.r, range) : 4.0 + safe_divide(c.r - c.g, range);
  return vec3(fract(sixths / 6.0), safe_divide(range, most), most);
}

vec3 from_hsv(float hue, float saturation, float value) {
  vec3 pure = clamp(abs(fract(hue + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0);
  return value * mix(vec3(1.0), pure, saturation);
}

uint rotated(uint bits, uint by) { return (bits << by) | (bits >> (32u - by)); }

// Bob Jenkins' lookup3, which is in the public domain.
uint lattice_hash(ivec3 cell) {
  uvec3 k = uvec3(cell) + (0xdeadbeefu + 25u);
  k.z ^= k.y; k.z -= rotated(k.y, 14u);
  k.x ^= k.z; k.x -= rotated(k.z, 11u);
  k.y ^= k.x; k.y -= rotated(k.x, 25u);
  k.z ^= k.y; k.z -= rotated(k.y, 16u);
  k.x ^= k.z; k.x -= rotated(k.z, 4u);
  k.y ^= k.x; k.y -= rotated(k.x, 14u);
  k.z ^= k.y; k.z -= rotated(k.y, 24u);
  return k.z;
}

// Ken Perlin's improved noise: a corner slopes toward the middle of one of a cube's twelve edges.
float corner_slope(ivec3 cell, vec3 inside, ivec3 corner) {
  uint edge = lattice_hash(cell + corner) & 15u;
  vec3 d = inside - vec3(corner);
  float first = edge < 8u ? d.x : d.y, second = edge < 4u ? d.y : (edge == 12u || edge == 14u ? d.x : d.z);
  return ((edge & 1u) == 0u ? first : -first) + ((edge & 2u) == 0u ? second : -second);
}

float noise_side(ivec3 cell, vec3 inside, vec3 far, int z) {
  return mix(mix(corner_slope(cell, inside, ivec3(0, 0, z)), corner_slope(cell, inside, ivec3(1, 0, z)), far.x),
             mix(corner_slope(cell, inside, ivec3(0, 1, z)), corner_slope(cell, inside, ivec3(1, 1, z)), far.x), far.y);
}

// From -1 to 1.
float perlin(vec3 place) {
  ivec3 cell = ivec3(floor(place));
  vec3 t = fract(place), far = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
  return 0.982 * mix(noise_side(cell, t, far, 0), noise_side(cell, t, far, 1), far.z);
}
"""


class Code:
    """A variable of the function being written, which takes + - * and /."""

    def __init__(self, writer: "GlslWriter", text: str, is_vector: bool = False) -> None:
        self._writer, self.text, self.is_vector = writer, text, is_vector

    def __add__(self, other: "Operand") -> "Code":
        return self._writer.call("{0} + {1}", self, other)

    def __sub__(self, other: "Operand") -> "Code":
        return self._writer.call("{0} - {1}", self, other)

    def __rsub__(self, other: float) -> "Code":
        return self._writer.call("{0} - {1}", other, self)

    def __mul__(self, other: "Operand") -> "Code":
        return self._writer.call("{0} * {1}", self, other)

    def __truediv__(self, other: "Operand") -> "Code":
        return self._writer.call("safe_divide({0}, {1})", self, other)

    def __rtruediv__(self, other: float) -> "Code":
        return self._writer.call("safe_divide({0}, {1})", other, self)

    __radd__ = __add__
    __rmul__ = __mul__


Operand = Code | float | tuple[float, ...]


def _is_vector(value: Operand) -> bool:
    return isinstance(value, tuple) or (isinstance(value, Code) and value.is_vector)


def _text(value: Operand) -> str:
    if isinstance(value, tuple):
        return f"vec3({', '.join(map(_text, value))})"
    return value.text if isinstance(value, Code) else f"({float(value)!r})"


class GlslWriter:
    """Arithmetic and colours. The code reads its uniforms from `params.numbers`, in the order of `uniforms`."""

    def __init__(self) -> None:
        self.uniforms: list[str] = []
        self._lines: list[str] = []

    def function(self, head: str, result: Code | float) -> str:
        """All that was written since the last function."""
        lines, self._lines = self._lines, []
        return "\n".join([f"{head} {{", *lines, f"  return {head.split()[0]}({_text(result)});", "}\n"])

    def variable(self, kind: str, text: str) -> Code:
        name = f"v{len(self._lines)}"
        self._lines.append(f"  {kind} {name} = {text};")
        return Code(self, name, kind == "vec3")

    def call(self, template: str, *operands: Operand) -> Code:
        """A vector if any operand is one."""
        kind = "vec3" if any(map(_is_vector, operands)) else "float"
        return self.variable(kind, template.format(*(f"{kind}({_text(each)})" for each in operands)))

    def parts(self, name: str, axes: str) -> Any:
        return tuple(Code(self, f"{name}.{axis}") for axis in axes)

    def join(self, *parts: Code | float) -> Code:
        return self.variable("vec3", f"vec3({', '.join(map(_text, parts))})")

    def split(self, vector: Code) -> tuple[Code, Code, Code]:
        return self.parts(vector.text, "xyz")

    def dot(self, one: Operand, other: Operand) -> Code:
        return self.variable("float", f"dot({_text(one)}, {_text(other)})")

    def vector(self, operation: str, *operands: Operand) -> Code:
        return self.dot(*operands) if operation == "DOT_PRODUCT" else self.call(_OPERATIONS[operation], *operands)

    def math(self, operation: str, *operands: Code | float) -> Code:
        return self.call(_OPERATIONS[operation], *operands)

    def uniform(self, name: str) -> tuple[Code, Code, Code, Code]:
        return self.parts(f"params.numbers[{_place_in(self.uniforms, name)}]", "xyzw")

    def power(self, color: Code, exponent: float) -> Code:
        return self.math("POWER", color, exponent)

    def to_hsv(self, color: Code) -> tuple[Code, Code, Code]:
        return self.parts(self.variable("vec3", f"to_hsv({color.text})").text, "xyz")

    def from_hsv(self, hue: Code, saturation: Code, value: Code) -> Code:
        return self.variable("vec3", f"from_hsv({hue.text}, {saturation.text}, {value.text})")

    def table(self, rows: Table, place: Code) -> tuple[Code, Code, Code, Code]:
        """As a sum of tents, because an indexed array of constants is written differently for each graphics API."""
        at = self.variable("float", f"clamp({place.text}, 0.0, 1.0) * {len(rows) - 1}.0").text
        tents = (f"vec4{tuple(map(float, row))} * max(1.0 - abs({at} - {n}.0), 0.0)" for n, row in enumerate(rows))
        return self.parts(self.variable("vec4", " + ".join(tents)).text, "xyzw")

    def noise(self, x: Code, y: Code, z: Code, detail: float, roughness: float) -> Code:
        place, weights = self.join(x, y, z).text, [roughness**octave for octave in range(int(detail) + 1)]
        octaves = (f"perlin({place} * {2.0**n}) * {weight / sum(weights) / 2}" for n, weight in enumerate(weights))
        return self.variable("float", " + ".join(["0.5", *octaves]))


class GlslShading(GlslWriter):
    """For a particle, whose attributes are the fields of `particle`. Each ramp is a row for `read_ramp`."""

    def __init__(self, to_scene: Callable[[RGB], RGB], mean_weights: tuple[float, ...]) -> None:
        """Both allow for the scene's working space."""
        super().__init__()
        self._to_scene, self._mean_weights = to_scene, mean_weights
        self.attributes: list[str] = []
        self.ramps: list[str] = []

    def position(self) -> tuple[Code, Code, Code]:
        return self.parts("particle.position", "xyz")

    def attribute(self, name: str) -> Code:
        _place_in(self.attributes, name)
        return Code(self, f"particle.{name}", name == "tint")

    def tint(self) -> Code:
        return self.attribute("tint")

    def color(self, rgb: RGB) -> Code:
        return self.join(*self._to_scene(rgb))

    def mean(self, color: Code) -> Code:
        return self.dot(color, self.join(*self._mean_weights))

    def ramp(self, name: str, place: Code) -> Code:
        return self.variable("vec3", f"read_ramp({_place_in(self.ramps, name)}, {_text(place)})")

    def off_centre(self) -> Code:
        return Code(self, "off_centre")

    def heading(self) -> tuple[Code, Code]:
        return self.parts("heading", "xy")

    def depth(self) -> Code:
        return Code(self, "depth")


def _place_in(names: list[str], name: str) -> int:
    if name not in names:
        names.append(name)
    return names.index(name)

"""Turns a picture's light into the bytes of an sRGB file: glow, the Standard view transform and dither, on the GPU.

The glow is that of Blender's Bloom, by Jorge Jimenez's method: the highlights are halved again and again, and then
all the sizes are added up. Only the last step touches every pixel.
"""

from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from . import shaders
from .shaders import gpu


class Bloom(NamedTuple):
    """The settings of a Glare node."""

    threshold: float
    smoothness: float
    strength: float
    size: float
    coarseness: int  # pixels a side that make one of its own: 1, 2 or 4


# Each read falls between four pixels, and gives their mean.
_READ = """
vec3 at(float across, float up) { return textureLod(source, spot + vec2(across, up) * params.numbers.xy, 0.0).rgb; }
vec3 around(float off) { return (at(-off, -off) + at(off, -off) + at(-off, off) + at(off, off)) / 4.0; }
float peak(vec3 color) { return max(color.r, max(color.g, color.b)); }
"""

_HIGHLIGHTS = """
void main() {
  vec3 color = params.numbers.x > 0.0 ? around(1.0) : at(0.0, 0.0);
  float over = peak(color) - params.numbers.z, knee = max(params.numbers.w - abs(over), 0.0);
  float kept = max(over, 0.0) + knee * knee / max(4.0 * params.numbers.w, 1e-9);
  kept = min(kept, 4000.0);  // so that the sum of all sizes fits in a half float
  result = vec4(color * (kept / max(peak(color), 1e-9)), 1.0);
}
"""

# Five overlapping squares. In the first halving a bright corner counts for less, so that sparks do not flicker.
_HALVE = """
vec3 square(float across, float up) {
  vec4 total = vec4(0.0);
  for (int corner = 0; corner < 4; corner++) {
    vec3 color = at(across + float(corner % 2 * 2 - 1), up + float(corner / 2 * 2 - 1));
    total += vec4(color, 1.0) / (1.0 + peak(color) * params.numbers.z);
  }
  return total.rgb / total.a;
}

void main() {
  vec3 outer = square(-1.0, -1.0) + square(1.0, -1.0) + square(-1.0, 1.0) + square(1.0, 1.0);
  result = vec4(square(0.0, 0.0) / 2.0 + outer / 8.0, 1.0);
}
"""

_DOUBLE = "void main() { result = vec4(around(0.7071), 0.0); }"

_DISPLAY = """
float random(vec2 pixel) { return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715)))); }

void main() {
  vec2 from_top = vec2(spot.x, 1.0 - spot.y);
  vec3 light = texelFetch(source, ivec2(from_top * vec2(textureSize(source, 0))), 0).rgb;
  light = clamp(light + textureLod(glow, from_top, 0.0).rgb * params.numbers.x, 0.0, 1.0);
  vec3 shown = mix(light * 12.92, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light));
  result = vec4(shown + (2.0 * random(gl_FragCoord.xy) - 1.0) * params.numbers.y / 255.0, 1.0);
}
"""


@cache
def _shader(code: str) -> Any:
    return shaders.build_filter(_READ + code, "source", *["glow"] * (code is _DISPLAY))


def _fill(target: Any, code: str, numbers: tuple[float, ...], **textures: Any) -> Any:
    """Returns the frame buffer."""
    buffer = gpu.types.GPUFrameBuffer(color_slots=target)
    with buffer.bind():
        gpu.state.blend_set("ADDITIVE_PREMULT" if code is _DOUBLE else "NONE")
        shaders.fill(_shader(code), numbers, **textures)
        gpu.state.blend_set("NONE")
    return buffer


def _smaller(texture: Any, by: int) -> Any:
    return gpu.types.GPUTexture((max(texture.width // by, 1), max(texture.height // by, 1)), format="RGBA16F")


def _pixel(texture: Any) -> tuple[float, float]:
    return 1 / texture.width, 1 / texture.height


def _glow(light: Any, bloom: Bloom) -> tuple[Any, float]:
    """The sum of all the sizes, and the share of it that is added to the picture."""
    sizes, spread = [_smaller(light, bloom.coarseness)], _pixel(light) if bloom.coarseness > 2 else (0, 0)
    _fill(sizes[0], _HIGHLIGHTS, (*spread, bloom.threshold, min(bloom.smoothness, bloom.threshold)), source=light)
    while 2 ** (len(sizes) + 1) <= min(sizes[0].width, sizes[0].height) * bloom.size:
        sizes.append(_smaller(sizes[-1], 2))
        _fill(sizes[-1], _HALVE, (*_pixel(sizes[-2]), len(sizes) == 2), source=sizes[-2])
    for larger, smaller in reversed(list(pairwise(sizes))):
        _fill(larger, _DOUBLE, _pixel(larger), source=smaller)
    return sizes[0], bloom.strength / len(sizes)


def to_bytes(light: Any, bloom: Bloom | None, dither: float) -> Array:
    """Rows of RGBA, from the top down."""
    glow, share = _glow(light, bloom) if bloom else (light, 0.0)
    shown = gpu.types.GPUTexture((light.width, light.height), format="RGBA8")
    buffer = _fill(shown, _DISPLAY, (share, dither), source=light, glow=glow)
    pixels = np.empty((light.height, light.width, 4), np.uint8)
    with buffer.bind():
        data = gpu.types.Buffer("UBYTE", pixels.size, pixels.ravel())
        buffer.read_color(0, 0, light.width, light.height, 4, 0, "UBYTE", data=data)
    return pixels

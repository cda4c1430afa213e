"""The GPU shader that lights a mesh with its ripple. table.py has the layout of the hits that it reads."""

from functools import cache
from typing import Any, NamedTuple

from ...engine import occluders, shaders
from ...looks import glsl
from .. import light, props
from ..table import BLOCK, WIDTH
from .mesh_glsl import MeshGlsl

UNIFORMS = ("rings", "shield")

_PARAMS = f"""
struct Params {{
  mat4 to_view;  // from the object
  mat4 normal_to_view;
  mat4 projection;
  vec4 picture;  // width, height, and the spot that is drawn, from a pixel's centre
  vec4 lens;  // this view's shear across and up, the distance in focus, and 1 if the object is mirrored
  vec4 color;  // and how much light a shield lets through
  vec4 scale;  // from rest positions to reaches, and how many pixels off a kept distance may be
  vec4 ball;  // centre and radius
  vec4 low;  // the grid's corner, and its pages in a life
  vec4 cell;  // its size
  vec4 cells;  // along each axis
  vec4 pages;  // the first one's number, how many there are, and where their directory starts
  vec4 style;  // flash, waves, bump, and this drawing's share of the picture
  vec4 behind;  // the background
  vec4 numbers[{len(UNIFORMS)}];
}};
"""

_VERTEX = """
void main() {
  vec4 in_view = params.to_view * vec4(point, 1.0);
  seen = in_view.xyz;
  place = rest * params.scale.xyz;
#if IS_SHIELD || IS_PROP
  normal = corner_normal;
#endif
  gl_Position = params.projection * in_view;
#if !IS_OCCLUDED
  // A viewport has drawn the mesh already, so its light is given the depth of a few pixels nearer.
  // Under perspective, such a step is about the same in clip space at any distance.
  float pixel = 2.0 / (params.projection[0][0] * params.picture.x);
  float slope = params.projection[3][3] == 1.0 ? params.projection[2][2] : params.projection[3][2];
  gl_Position.z += 6.0 * pixel * slope - 1e-6 * gl_Position.w;
#endif
  gl_Position.xy -= params.picture.zw * 2.0 / params.picture.xy * gl_Position.w;
}
"""

_RINGS = f"""
vec4 texel(int address) {{
  return texelFetch(table, ivec2(address & {WIDTH - 1}, address >> {WIDTH.bit_length() - 1}), 0);
}}

int address_of(float rows) {{ return int(rows * {WIDTH}.0 + 0.5); }}

// The slope of its waves, and its light.
vec4 one_hit(float hit, float twice_fray_plus_1, vec3 pixel_across, vec3 pixel_up) {{
  vec4 own = texel(address_of(hit)), more = bool(ARE_ALIKE) ? vec4(1.0, 1.0, 1.0, 2.0) : texel(address_of(hit) + 1);
  float twice_age = 2.0 * (params.numbers[0].w - own.w * {WIDTH}.0);
  float apart = distance(place, own.xyz), twice_width = 2.0 * params.numbers[0].x;
  vec4 found = vec4(0.0);
#if IS_LIT
  found.a = ring(apart, more.w, twice_age, twice_fray_plus_1, twice_width);
#if FLASHES
  found.a += flash(apart, more.w, twice_age) * params.style.x;
#endif
#endif
#if BENDS && IS_PROP
  // Measured across a part of the pixel, so that the finest waves do not glitter.
  vec3 outward = (place - own.xyz) / max(apart, 1e-9);
  float off = 0.15 * max(abs(dot(outward, pixel_across)) + abs(dot(outward, pixel_up)), 1e-4);
  float rise = wave(apart + off, more.w, twice_age, params.numbers[0].y, twice_width, params.style.y)
             - wave(apart - off, more.w, twice_age, params.numbers[0].y, twice_width, params.style.y);
  found.xyz = outward * (rise / (2.0 * off));
#endif
  return more.x * found;
}}

vec4 all_hits(vec3 pixel_across, vec3 pixel_up) {{
  float set_back = bool(IS_CROWDED) ? fray() : 0.0;
  float number = floor((params.numbers[0].w - set_back) * params.low.w) - params.pages.x;
  vec2 entry = texel(int(params.pages.z + clamp(number, 0.0, params.pages.y - 1.0))).xy * vec2(textureSize(table, 0));
  int page = int(entry.y) * {WIDTH} + int(entry.x);
  vec3 at = clamp(floor((place - params.low.xyz) / params.cell.xyz), vec3(0.0), params.cells.xyz - 1.0);
  vec4 listed = texel(page + int((at.x * params.cells.y + at.y) * params.cells.z + at.z));
  vec4 total = vec4(0.0);
  if (listed.w > 0.0) {{
    float offset = 2.0 * (bool(IS_CROWDED) ? set_back : fray()) + 1.0;
    int first = page + address_of(listed.y);
    for (int block = 0; block * {BLOCK} < int(listed.w); block++) {{
      vec4 hits = texel(first + block);
      total += one_hit(hits.x, offset, pixel_across, pixel_up) + one_hit(hits.y, offset, pixel_across, pixel_up);
      total += one_hit(hits.z, offset, pixel_across, pixel_up) + one_hit(hits.w, offset, pixel_across, pixel_up);
    }}
  }}
  return total;
}}
"""

# Distances are kept for the view through the middle of the lens, at one spot in each quarter of a pixel.
_HIDING = "#define SPOTS_ACROSS vec4{}\n#define SPOTS_UP vec4{}\n".format(*zip(*occluders.SPOTS, strict=True))
_HIDING += """
bool is_behind(vec4 distances, vec2 inside, vec2 slope) {
  // A distance that was kept a little way off may be this very surface's, if the two slope the same way.
  bool is_alike = dot(slope, vec2(dot(distances, SPOTS_ACROSS), dot(distances, SPOTS_UP))) > 0.0;
  float slack = (is_alike ? length(slope) * params.scale.w : 0.0) + 1e-5 * abs(seen.z);
  vec2 pair = inside.y < 0.5 ? distances.xy : distances.wz;
  return (inside.x < 0.5 ? pair.x : pair.y) < -seen.z - slack;
}

float shown() {
  vec4 clip = params.projection * vec4(seen.xy - params.lens.xy * (seen.z + params.lens.z), seen.z, 1.0);
  vec2 spot = (clip.xy / clip.w * 0.5 + 0.5) * params.picture.xy;
  ivec2 pixel = ivec2(clamp(spot, vec2(0.0), params.picture.xy - 0.5));
  vec2 slope = -vec2(dFdx(seen.z), dFdy(seen.z));
  float share = 1.0;
#if IS_TINTED
  share = is_behind(texelFetch(front, pixel, 0), fract(spot), slope) ? params.color.a : 1.0;
#endif
#if IS_OCCLUDED
  share = is_behind(texelFetch(occluders, pixel, 0), fract(spot), slope) ? 0.0 : share;
#endif
  return share;
}
"""

_FRAGMENT = """
void main() {
  vec3 pixel_across = dFdx(place), pixel_up = dFdy(place);
  float share = shown(), pixel_size = max(length(pixel_across), length(pixel_up));
  result = vec4(0.0);
  if (share > 0.0) {
    vec4 hits = all_hits(pixel_across, pixel_up);
    vec3 toward = params.projection[3][3] == 1.0 ? vec3(0.0, 0.0, 1.0) : -normalize(seen);
#if IS_SHIELD
    float grazing = 1.0 - abs(dot(toward, normalize((params.normal_to_view * vec4(normal, 0.0)).xyz)));
    vec3 parts = shield(grazing, float(gl_FrontFacing == (params.lens.w == 1.0)), pixel_size);
    hits.a = parts.x + parts.y * hits.a;
#endif
    result.rgb = params.color.rgb * hits.a;
#if IS_PROP
    vec3 level = normalize(normal), slope = (hits.xyz - level * dot(hits.xyz, level)) * params.style.z;
    vec3 to_eye = normalize((vec4(toward, 0.0) * params.to_view).xyz);
    vec4 surface = vec4(prop(place / params.scale.xyz, normalize(level - slope), to_eye), 1.0);
    result += (surface - params.behind) * (params.style.w * (1.0 - params.color.a));
#endif
    result *= share;
  }
}
"""


class Variant(NamedTuple):
    is_shield: bool
    is_ball: bool
    are_alike: bool  # every hit has the strength and the scale 1
    is_crowded: bool  # the noise has a say in which page a pixel reads
    is_occluded: bool
    is_tinted: bool  # a shield that dims its own far side
    is_lit: bool
    flashes: bool
    bends: bool


def _light(variant: Variant, prop: str) -> str:
    """The functions `fray`, `ring`, `flash` and `wave`, and where they are needed `shield` and `prop`."""
    writer = MeshGlsl()
    writer.uniforms += UNIFORMS
    place, names = glsl.Code(writer, "place", True), ("apart", "shrink", "age", "set_back", "width", "waves")
    code = writer.function("float fray()", light.fray(writer, place))
    for shape, used in ((light.flash, names[:3]), (light.ring, names[:5]), (light.wave, names)):
        head = f"float {shape.__name__}({', '.join(f'float {name}' for name in used)})"
        code += writer.function(head, shape(writer, *(glsl.Code(writer, name) for name in used)))
    if prop:
        color = props.PAINTS[prop](writer, *(glsl.Code(writer, name, True) for name in ("at", "bent", "to_eye")))
        code += writer.function("vec3 prop(vec3 at, vec3 bent, vec3 to_eye)", color)
    if variant.is_shield:
        ball = glsl.Code(writer, "params.ball.xyz", True), glsl.Code(writer, "params.ball.w")
        parts = writer.join(*light.shield(writer, place, ball if variant.is_ball else None), 0)
        code += writer.function("vec3 shield(float grazing, float backfacing, float pixel_size)", parts)
    return code


@cache
def shader(variant: Variant, prop: str) -> Any:
    switched, has_normals = variant._asdict() | {"is_prop": bool(prop)}, variant.is_shield or prop
    switches = "".join(f"#define {name.upper()} {int(is_on)}\n" for name, is_on in switched.items())
    inputs = {"point": 3, "rest": 3} | ({"corner_normal": 3} if has_normals else {})
    passed = {"seen": 3, "place": 3} | ({"normal": 3} if has_normals else {})
    samplers = ["table"] + ["occluders"] * variant.is_occluded + ["front"] * variant.is_tinted
    fragment = glsl.LIBRARY + _light(variant, prop) + _RINGS + _HIDING + _FRAGMENT
    return shaders.build(_PARAMS, inputs, {}, passed, samplers, switches + _VERTEX, switches + fragment)

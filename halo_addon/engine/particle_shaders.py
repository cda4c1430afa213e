"""The three ways in which particles are drawn: as points, as splats, and as whole quads.

A dot is drawn as the bump (1 - r²)^p. The look's own profile gives its light and its p. The pixel filter and the
lens each widen it by their variance and keep its light, so a tiny dot never flickers, and one out of focus is a disc.
A point is the cheapest, but only a splat can be large, or be dragged into a streak.
For a dot that covers, the bump is its opacity, and is cut off at the opacity that the look has in its middle.
"""

from functools import cache
from typing import Any

from . import occluders, shaders
from .look_code import LookCode

MAX_UNIFORMS = 8
PARAMS = f"""
struct Params {{
  mat4 to_view[2];  // from the object, as the shutter opens and closes
  mat4 projection[2];
  vec4 picture;  // width, height, share of the light, deviation of the pixel filter
  vec4 lens;  // near clip, radius, distance in focus, the object's scale
  vec4 matte;  // the colour of particles that are drawn as a matte
  vec4 numbers[{MAX_UNIFORMS}];
}};
"""

# Gauss' rule for a mean over 0 to 1, from four samples.
_QUADRATURE = """
#define SAMPLES vec4(0.0694318, 0.3300095, 0.6699905, 0.9305682)
#define WEIGHTS vec4(0.1739274, 0.3260726, 0.3260726, 0.1739274)
"""

_BUMP = """
struct Bump {
  vec3 light;  // at its peak
  vec3 axes;  // xx, yx and yy of the matrix that takes the unit disc to its outline, in pixels
  float power;
  float away;
  float depth;  // behind the object's origin
  float z;
};

vec2 in_pixels(vec4 clip) { return (clip.xy / clip.w * 0.5 + 0.5) * params.picture.xy; }

// `seen` is its centre in the view. A point gives a radius, and a quad its two half sides.
Bump bump_of(Particle particle, vec3 seen, float radius, vec3 side, vec3 other_side) {
  mat4 projection = params.projection[0];
  vec4 clip = projection * vec4(seen, 1.0);
  bool is_parallel = projection[3][3] == 1.0;
  vec2 per_unit = vec2(projection[0][0], projection[1][1]) * params.picture.xy * 0.5 / clip.w;
  vec2 slant = is_parallel ? vec2(0.0) : seen.xy / -seen.z;
  vec2 a = (side.xy + slant * side.z) * per_unit, b = (other_side.xy + slant * other_side.z) * per_unit;
  vec2 r = radius * per_unit, s = r * slant;
  // A symmetric matrix is kept as xx, xy and yy.
  vec3 outline = a.xxy * a.xyy + b.xxy * b.xyy + s.xxy * s.xyy + vec3(r.x * r.x, 0.0, r.y * r.y);
  float area = abs(a.x * b.y - a.y * b.x) + r.x * r.y * sqrt(1.0 + dot(slant, slant));  // over pi

  vec3 toward = is_parallel ? vec3(0.0, 0.0, 1.0) : -normalize(seen);
  float depth = dot(params.to_view[0][3].xyz - seen, toward) / params.lens.w;
  vec2 any_way = vec2(1.0, 0.0);
  float mean = 0.0, spread = 0.0;
  for (int band = 0; band < BANDS; band++) {
    vec4 within = (SAMPLES + float(band)) / float(BANDS), off = sqrt(within);
    vec4 covered = vec4(coverage(particle, off.x, any_way, depth), coverage(particle, off.y, any_way, depth),
                        coverage(particle, off.z, any_way, depth), coverage(particle, off.w, any_way, depth));
    mean += dot(covered, WEIGHTS) / float(BANDS);
    spread += dot(covered * within, WEIGHTS) / float(BANDS);
  }
  spread = clamp(safe_divide(spread, mean), 0.05, 0.5);

  vec2 unfocused = per_unit * params.lens.y * abs(seen.z + params.lens.z) / params.lens.z;
  vec3 own = outline * spread / 2.0, lens = vec3(unfocused.x * unfocused.x, 0.0, unfocused.y * unfocused.y) / 4.0;
  float filtered = params.picture.w * params.picture.w;
  vec3 variance = own + lens + vec3(filtered, 0.0, filtered);
  float total = variance.x + variance.z;
  Bump bump;
  // The pixel filter is a bump of power 3, and the lens one of power 0. An edge stays a pixel or so soft.
  bump.power = max(((own.x + own.z) * (1.0 / spread - 2.0) + 6.0 * filtered) / total, inversesqrt(total));
  variance *= 2.0 * (bump.power + 2.0);
  float xx = sqrt(variance.x), yx = variance.y / xx;
  bump.axes = vec3(xx, yx, sqrt(max(variance.z - yx * yx, filtered)));
  float extent = radius + length(side) + length(other_side);
  float clear_of_lens = smoothstep(0.0, 1.0, safe_divide(-seen.z - params.lens.x, 2.0 * extent));
  float height = mean * area * (bump.power + 1.0) / (xx * bump.axes.z);
  bump.light = WEIGHT * (height * clear_of_lens * params.picture.z);
  bump.away = -seen.z - radius;
  bump.depth = depth;
  bump.z = clip.z / clip.w;
  return bump;
}

bool is_unseen(Bump bump) { return !(bump.light.r + bump.light.g + bump.light.b > 0.0); }
#define NOWHERE vec4(2.0, 2.0, 2.0, 1.0)
"""

_POINT = """
  vec4 seen = params.to_view[0] * vec4(position, 1.0);
  Bump bump = bump_of(particle, seen.xyz, SHAPE);
  vec2 centre = in_pixels(params.projection[0] * seen);
  float reach = max(bump.axes.x, length(bump.axes.yz));
  // A point whose centre is outside the picture would be dropped whole, so it is drawn from the nearest pixel inside.
  vec2 inside = clamp(centre, vec2(0.5), params.picture.xy - 0.5);
  bool is_out = is_unseen(bump) || distance(inside, centre) > reach;
  gl_Position = is_out ? NOWHERE : vec4(inside / params.picture.xy * 2.0 - 1.0, bump.z, 1.0);
  gl_PointSize = 2.0 * reach;
  peak = vec4(bump.light, bump.power);
  place = vec3(centre, bump.away);
  to_disc = vec3(1.0 / bump.axes.x, bump.axes.y, 1.0 / bump.axes.z);
"""

_POINT_FRAGMENT = """
void main() {
  vec2 off = gl_FragCoord.xy - place.xy;
  off.x *= to_disc.x;
  off.y = (off.y - to_disc.y * off.x) * to_disc.z;
  float inside = 1.0 - dot(off, off);
  result = laid(inside > 0.0 ? CAPPED(pow(inside, peak.a)) * unhidden(place.z) : 0.0, place.z);
}
"""

_SPLAT = """
  vec4 opens = params.to_view[0] * vec4(position + to_start, 1.0);
  vec4 closes = params.to_view[1] * vec4(position + to_end, 1.0);
  Bump bump = bump_of(particle, (opens.xyz + closes.xyz) / 2.0, SHAPE);
  // What lies behind the lens has no place in the picture, so a streak is cut off there.
  float before = -opens.z - params.lens.x, after = -closes.z - params.lens.x, cut = safe_divide(before, before - after);
  vec4 first = before < 0.0 ? mix(opens, closes, cut) : opens, last = after < 0.0 ? mix(opens, closes, cut) : closes;
  vec2 start = in_pixels(params.projection[0] * first), way = in_pixels(params.projection[1] * last) - start;
  way.x /= bump.axes.x;
  way.y = (way.y - bump.axes.y * way.x) / bump.axes.z;
  float streak = max(length(way), 0.01);
  vec2 along = length(way) > 0.01 ? way / streak : vec2(1.0, 0.0);
  int corner = gl_VertexID % 4;
  spot = vec2(corner == 1 || corner == 2 ? streak + 1.0 : -1.0, corner > 1 ? 1.0 : -1.0);
  vec2 in_disc = along * spot.x + vec2(-along.y, along.x) * spot.y;
  vec2 pixel = start + vec2(bump.axes.x * in_disc.x, dot(bump.axes.yz, in_disc));
  gl_Position = is_unseen(bump) ? NOWHERE : vec4(pixel / params.picture.xy * 2.0 - 1.0, bump.z, 1.0);
  peak = vec4(bump.light, bump.power);
  place = vec2(streak, bump.away);
"""

# The bump's mean along the streak.
_SPLAT_FRAGMENT = """
void main() {
  float room = max(1.0 - spot.y * spot.y, 0.0), chord = sqrt(room);
  float first = max(spot.x - place.x, -chord), covered = max(min(spot.x, chord) - first, 0.0);
  vec4 x = first + covered * SAMPLES;
  float mean = dot(CAPPED(pow(max(room - x * x, 1e-30), vec4(peak.a))), WEIGHTS) * covered / place.x;
  result = laid(mean * unhidden(place.y), place.y);
}
"""

_WHOLE = """
  int corner = gl_VertexID % 4;
  spot.xy = vec2(corner == 1 || corner == 2 ? 1.0 : -1.0, corner > 1 ? 1.0 : -1.0);
  vec4 seen = params.to_view[0] * vec4(position + across * spot.x + up * spot.y, 1.0);
  spot.z = -seen.z;
  peak = WEIGHT * params.picture.z;
  gl_Position = peak.r + peak.g + peak.b > 0.0 ? params.projection[0] * seen : vec4(2.0, 2.0, 2.0, 1.0);
"""

_WHOLE_FRAGMENT = """
  float off_centre = length(spot.xy);
  result = laid(coverage(particle, off_centre, spot.xy / max(off_centre, 1e-9), 0.0) * unhidden(spot.z), spot.z);
"""

# What a way of blending gives the code above. WEIGHT scales `peak`, and `laid` is the fragment for a share of `peak`.
# A dot's profile is measured in BANDS rings. That of a dot that covers has a corner, which one ring would miss.
_ADDING = """
#define BANDS 1
#define WEIGHT light(particle)
#define CAPPED(height) (height)
#define laid(amount, away) vec4(peak.rgb * (amount), 0.0)
"""

_COVERING = """
#define BANDS 3
#define WEIGHT vec3(1.0)
#define CAPPED(height) min(height, paint.a / peak.r)
#define laid(amount, away) layer_of(paint.rgb, peak.r * (amount) / params.picture.z, away)

vec4 layer_of(vec3 color, float opacity, float away) {
  // Views through a lens lie over one another. Where all agree, they come to this opacity, short of hiding the others.
  float share = params.picture.z, alpha = share < 1.0 ? 1.0 - pow(1.0 - min(opacity, 0.95), share) : opacity;
  return OUTPUT;
}
"""
_OUTPUTS = {
    "COLOR": "vec4(color, 1.0) * alpha",
    "MATTE": "vec4(params.matte.rgb, 1.0) * alpha",
    "DEPTH": "vec4(away, 0.0, 0.0, 1.0) * step(0.5, opacity)",
}
_PAINT = "  paint = vec4(light(particle), coverage(particle, 0.0, vec2(1.0, 0.0), DEPTH));\n"


def _main(code: LookCode, given: tuple[str, ...], prefix: str, body: str, position: str = "position") -> str:
    """A `main` that first gathers the particle from the inputs whose names start so. What is not given is 0."""
    zeros = {name: "vec3(0.0)" if width > 1 else "0.0" for name, width in code.widths(code.attributes).items()}
    fields = "".join(f" particle.{name} = {prefix + name if name in given else zero};" for name, zero in zeros.items())
    return f"void main() {{\n  Particle particle; particle.position = {position};{fields}\n{body}}}\n"


@cache
def shader(way: str, code: LookCode, given: tuple[str, ...], are_quads: bool, is_occluded: bool, output: str) -> Any:
    """`way` is "POINT", "SPLAT" or "WHOLE". The input of each `given` attribute is its name after `own_`."""
    inputs = {"position": 3} | ({"across": 3, "up": 3} if are_quads else {"radius": 1})
    inputs |= {f"own_{name}": width for name, width in code.widths(given).items()}
    samplers = ("ramps", "occluders") if is_occluded else ("ramps",)
    unhidden = occluders.UNHIDDEN if is_occluded else occluders.NEVER_HIDDEN
    blending = _COVERING.replace("OUTPUT", _OUTPUTS[output]) if code.covers else _ADDING
    look, paint = code.common + code.light + code.coverage + blending, {"paint": 4} if code.covers else {}
    painting = _PAINT.replace("DEPTH", "0.0" if way == "WHOLE" else "bump.depth") if code.covers else ""
    if way == "WHOLE":
        passed = {f"passed_{name}": width for name, width in code.widths(given).items()}
        passing = "".join(f"  passed_{name} = own_{name};\n" for name in given)
        vertex = look + _main(code, given, "own_", _WHOLE + painting + passing + "  middle = position;\n")
        fragment = look + unhidden + _main(code, given, "passed_", _WHOLE_FRAGMENT, "middle")
        return shaders.build(
            PARAMS, inputs, {"peak": 3, "middle": 3} | paint | passed, {"spot": 3}, samplers, vertex, fragment
        )
    sides = "0.0, (params.to_view[0] * vec4(across, 0.0)).xyz, (params.to_view[0] * vec4(up, 0.0)).xyz"
    shape = sides if are_quads else "radius * params.lens.w, vec3(0.0), vec3(0.0)"
    vertex = _QUADRATURE + look + _BUMP
    vertex += _main(code, given, "own_", (_POINT if way == "POINT" else _SPLAT).replace("SHAPE", shape) + painting)
    if way == "POINT":
        flat = {"peak": 4, "place": 3, "to_disc": 3} | paint
        return shaders.build(PARAMS, inputs, flat, {}, samplers, vertex, blending + unhidden + _POINT_FRAGMENT)
    inputs, fragment = inputs | {"to_start": 3, "to_end": 3}, _QUADRATURE + blending + unhidden + _SPLAT_FRAGMENT
    return shaders.build(PARAMS, inputs, {"peak": 4, "place": 2} | paint, {"spot": 2}, samplers, vertex, fragment)

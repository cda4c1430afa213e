"""A look as two GLSL functions of a particle."""

from collections.abc import Container
from functools import cache
from typing import NamedTuple

from mathutils import Matrix

from ..blender import working_space
from ..kernels.canvas import WIDTHS
from ..looks import glsl, view
from ..looks.particle import Look


class LookCode(NamedTuple):
    attributes: tuple[str, ...]
    uniforms: tuple[str, ...]
    ramps: tuple[str, ...]
    light: str  # vec3 light(Particle), which needs the sampler `ramps`
    coverage: str  # float coverage(Particle, off_centre, heading, depth)
    common: str  # what both need
    covers: bool  # if so, `light` is the colour as it was picked, and `coverage` the opacity

    def widths(self, names: Container[str]) -> dict[str, int]:
        """How many numbers each of these attributes has, of those that the look reads."""
        return {name: WIDTHS.get(name, 1) for name in self.attributes if name in names}


_READ_RAMP = """
vec3 read_ramp(int row, float place) {
  int last = textureSize(ramps, 0).x - 1;
  float at = clamp(place, 0.0, 1.0) * float(last);
  int left = clamp(int(at), 0, last - 1);
  vec3 before = texelFetch(ramps, ivec2(left, row), 0).rgb, after = texelFetch(ramps, ivec2(left + 1, row), 0).rgb;
  return mix(before, after, at - float(left));
}
"""


def of(look: type[Look], view_transform: str = "Standard", covers: bool = False) -> LookCode:
    space = working_space.from_rec709()
    _, _, is_filmic, bleaches = view.uniforms(view_transform)["view"]
    return _written(look, bool(bleaches) and not covers, bool(is_filmic), space and space.freeze(), covers)


@cache
def _written(look: type[Look], bleaches: bool, is_filmic: bool, space: Matrix | None, covers: bool) -> LookCode:
    writer = glsl.GlslShading(working_space.to_scene, working_space.mean_weights())

    def times(matrix: Matrix, color: glsl.Code) -> glsl.Code:
        return writer.math("MAXIMUM", writer.join(*(writer.dot(color, writer.join(*row[:])) for row in matrix)), 0)

    color = writer.math("MAXIMUM", look().paint(writer)[0] if covers else look().light(writer), 0)
    if bleaches:  # hues are measured in Rec.709
        color = view.unbleached(writer, times(space.inverted(), color) if space else color, float(is_filmic))
        color = times(space, color) if space else color
    light = writer.function("vec3 light(Particle particle)", color)
    head = "float coverage(Particle particle, float off_centre, vec2 heading, float depth)"
    coverage = writer.function(head, look().opacity(writer) if covers else look().coverage(writer))
    code = LookCode(
        tuple(writer.attributes), tuple(writer.uniforms), tuple(writer.ramps), _READ_RAMP + light, coverage, "", covers
    )
    fields = "".join(
        f" {'vec3' if width > 1 else 'float'} {name};" for name, width in code.widths(code.attributes).items()
    )
    return code._replace(common=f"{glsl.LIBRARY}struct Particle {{ vec3 position;{fields} }};\n")

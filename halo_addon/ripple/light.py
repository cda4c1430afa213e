"""How bright a ring and a shield are, and how high a wave is, at a point of the mesh.

The arithmetic becomes both nodes and GLSL. Lengths are in reaches and times in lives.
Each operation is one node, which Cycles pays for at every sample.
"""

import math
from typing import Any, Protocol

import numpy as np

from .table import FLASH_SIZE, FLASH_TIME

# The ring's cross-section, from the front outward: (share of its width, brightness)
PROFILE = ((0.035, 0.0), (0.229, 0.686), (0.894, 0.768), (1.0, 0.0))
EARLY = 3e-4  # a flash starts this much before its hit, so that rounding never keeps it from the hit's own frame
FLASH = 10.0  # its brightness, where a ring's is about 1
SLOPE = 0.4  # about that of the steepest wave, where `bump` is 1
OVERTAKING = 2.5  # waves that pass through the ring from its front to its back in a life, as in real water

ROW = math.sqrt(3)  # the height of two rows of hexagons that are 1 wide
LINE = 0.075  # half the width of an edge, in hexagons
# An icosahedron: one of its mirror planes, and a corner, an edge's middle and a face's centre between the mirrors.
_COS, _SIN = math.cos(math.pi / 5), math.sqrt(0.75 - math.cos(math.pi / 5) ** 2)
_MIRROR, _FACE = np.array((-0.5, -_COS, _SIN)), np.array((0, _SIN, _COS)) / math.hypot(_SIN, _COS)
_CORNER, _MIDDLE = (point / (point @ _FACE) for point in np.array(((_SIN, 0, 0.5), (0, 0, 1))))
_SIDE = 2 * np.linalg.norm(_MIDDLE - _CORNER)
# Along an edge and across the face, measured in edges.
_AXES = [way / np.linalg.norm(way) / _SIDE for way in (_MIDDLE - _CORNER, _FACE - _MIDDLE)]


class MeshShading(Protocol):
    """Values are numbers or vectors, and take + - * and /. Division by 0 gives 0."""

    def math(self, operation: str, *operands: Any) -> Any:
        """An operation of Blender's Math node."""
        ...

    def vector(self, operation: str, *operands: Any) -> Any:
        """An operation of Blender's Vector Math node."""
        ...

    def split(self, vector: Any) -> tuple[Any, Any, Any]: ...

    def join(self, x: Any, y: Any, z: Any, /) -> Any: ...

    def faded(self, value: Any, by: Any) -> Any:
        """All of the value until `by` is 0, and none from 1 on."""
        ...

    def curve(self, stops: tuple[tuple[float, float], ...], at: Any) -> Any:
        """Straight lines through the stops, and level beyond them."""
        ...

    def smoothstep(self, value: Any, start: Any, end: float) -> Any: ...

    def pixel_size(self) -> Any | None:
        """How much of the mesh a pixel spans. None for a renderer that takes many samples in each."""
        ...

    def uniform(self, name: str) -> tuple[Any, Any, Any, Any]: ...

    def noise_at(self, place: Any, scale: Any, detail: float, roughness: float) -> Any:
        """Blender's Noise Texture."""
        ...

    def normal(self) -> Any:
        """In the object's space."""
        ...

    def grazing(self) -> Any:
        """0 where the surface faces the camera, and 1 at its outline."""
        ...

    def backfacing(self) -> Any: ...


def fray(shading: MeshShading, place: Any) -> Any:
    """How far the rings are set back here."""
    _, roughness, grain, _ = shading.uniform("rings")
    return shading.noise_at(place, grain, detail=2.0, roughness=0.5) * roughness


def ring(
    shading: MeshShading, distance: Any, twice_shrink: Any, twice_age: Any, twice_fray_plus_1: Any, twice_width: Any
) -> Any:
    """One hit's ring, whose scale is 1 / shrink. Doubled lengths and times save it a multiplication."""
    past_halfway = shading.math("MULTIPLY_ADD", distance, twice_shrink, -1)
    # At its birth a hit's divisor is 0, and before it the quotient is negative: no ring either way.
    across = (past_halfway + twice_fray_plus_1 - twice_age) / shading.math("MINIMUM", twice_age, twice_width)
    near = shading.faded(shading.curve(PROFILE, across), past_halfway)
    return shading.faded(near, shading.math("MULTIPLY_ADD", twice_age, 2.5, -4))


def flash(shading: MeshShading, distance: Any, twice_shrink: Any, twice_age: Any) -> Any:
    """A hot spot in a wider glow, which is brightest as the hit lands."""
    near = shading.faded(1.0, distance * twice_shrink * (0.5 / FLASH_SIZE))
    left = shading.faded(shading.math("GREATER_THAN", twice_age, -2 * EARLY), twice_age * (0.5 / FLASH_TIME))
    near, left = near * near, left * left
    return shading.math("MULTIPLY_ADD", near * near, 0.8 * FLASH, 0.2 * FLASH) * near * left


def wave(
    shading: MeshShading,
    distance: Any,
    twice_shrink: Any,
    twice_age: Any,
    twice_fray: Any,
    twice_width: Any,
    waves: Any,
) -> Any:
    """The height of one hit's train of waves, which lies where its ring does.

    The train stretches as it spreads, round a calm middle. As after a raindrop, its finest waves run ahead.
    Waves are round, so `twice_fray` is the mean that the noise has: the roughness.
    """
    twice_age = shading.math("MAXIMUM", twice_age, 0)
    twice_off, span = distance * twice_shrink, shading.math("MINIMUM", twice_age, twice_width)
    ahead = shading.faded(1.0, (twice_off + twice_fray - twice_age) / span)  # 0 at the outer edge
    across, radians = 1 - ahead, waves * math.tau
    phase = shading.math("MULTIPLY_ADD", across, 0.5, 0.5) * across * radians + twice_age * (OVERTAKING * math.pi)
    bell = across * ahead
    height = shading.math("SINE", phase) * bell * bell * (ahead + 0.4) * (span / (twice_shrink * radians))
    left = shading.faded(1.0, twice_off * 0.5)
    return shading.faded(height * left * (SLOPE * 18), twice_age * 0.5)


def shield(shading: MeshShading, place: Any, ball: tuple[Any, Any] | None) -> tuple[Any, Any]:
    """The rim's brightness, and the factor for the rings'. `ball` is a round mesh's centre and radius."""
    _, rim, hexagons, per_hexagon = shading.uniform("shield")
    if ball:
        edges = _on_ball(shading, place - ball[0], ball[1] * per_hexagon)
    else:
        edges = _on_any_shape(shading, place * per_hexagon)
    pattern = 1 + hexagons * (edges * 2.6 - 0.9)
    grazing = shading.grazing()
    outline = shading.math("POWER", grazing, 5) * 0.7 + (grazing * grazing * 0.09 + 0.004) * pattern
    far_side = 1 - shading.backfacing() * (0.8 if ball else 0)
    return outline * rim * far_side, pattern * far_side


def _edges(shading: MeshShading, flat: Any) -> Any:
    """1 on the edges of hexagons whose centres are 1 apart, one of them at the origin."""
    distances = []
    for shift in ((0, 0, 0), (0.5, ROW / 2, 0)):
        tile = shading.vector("FRACTION", (flat + shift) * (1, 1 / ROW, 0) + (0.5, 0.5, 0))
        off = shading.vector("ABSOLUTE", (tile - (0.5, 0.5, 0)) * (1, ROW, 0))
        distances.append(
            shading.math("MAXIMUM", shading.split(off)[0], shading.vector("DOT_PRODUCT", off, (0.5, ROW / 2, 0)))
        )
    distance, pixel = shading.math("MINIMUM", *distances), shading.pixel_size()
    if pixel is None:
        return shading.smoothstep(distance, 0.5 - LINE, 0.5)
    # An edge thinner than a pixel would shimmer, so it is widened, and dimmed to keep its light.
    line = shading.math("MINIMUM", shading.math("MAXIMUM", pixel * shading.uniform("shield")[3] * 0.6, LINE), 0.5)
    return shading.smoothstep(distance, 0.5 - line, 0.5) * (_mean_edge(LINE) / _mean_edge(line))


def _mean_edge(line: Any) -> Any:
    """Over a whole hexagon."""
    return line * (2 - line * 1.2)


def _on_ball(shading: MeshShading, outward: Any, radius: Any) -> Any:
    """Fold every direction onto one face of an icosahedron. The tiling has no seam, and twelve pentagons."""
    for _ in range(4):
        outward = shading.vector("ABSOLUTE", outward)
        outward -= shading.math("MINIMUM", shading.vector("DOT_PRODUCT", outward, tuple(_MIRROR)), 0) * tuple(
            2 * _MIRROR
        )
    outward = shading.vector("ABSOLUTE", outward)
    on_face = outward / shading.vector("DOT_PRODUCT", outward, tuple(_FACE)) - tuple(_CORNER)
    x, y = (shading.vector("DOT_PRODUCT", on_face, tuple(axis)) for axis in _AXES)
    return _edges(shading, shading.join(x, y, 0) * shading.math("MAXIMUM", shading.math("ROUND", radius * 1.2), 1))


def _on_any_shape(shading: MeshShading, place: Any) -> Any:
    """Project along whichever of the object's axes the surface faces most."""
    nx, ny, nz = shading.split(shading.vector("ABSOLUTE", shading.normal()))
    x, y, z = shading.split(place)
    on_x = shading.math("GREATER_THAN", nx, shading.math("MAXIMUM", ny, nz))
    on_z = shading.math("GREATER_THAN", nz, shading.math("MAXIMUM", nx, ny))
    return _edges(shading, shading.join(x + (y - x) * on_x, z + (y - z) * on_z, 0))

"""The shield look: a clear surface, a glowing rim, and hexagons."""

import math

from mathutils import Vector

from ...blender.nodes.graph import Graph, Wire
from ...blender.nodes.shading import NodeShading

ROW = math.sqrt(3)  # of two rows of hexagons that are 1 wide
LINE = 0.075  # half the width of an edge, in hexagons
# An icosahedron: one of its mirror planes, and a corner, an edge's middle and a face's centre between the mirrors.
_COS, _SIN = math.cos(math.pi / 5), math.sqrt(0.75 - math.cos(math.pi / 5) ** 2)
_MIRROR, _FACE = (-0.5, -_COS, _SIN), Vector((0, _SIN, _COS)).normalized()
_CORNER, _MIDDLE = (point / point.dot(_FACE) for point in (Vector((_SIN, 0, 0.5)), Vector((0, 0, 1))))


def clear(graph: NodeShading, surface: Wire, is_shield: Wire) -> Wire:
    """As much of the object's own surface as shows."""
    hidden = (1 - graph.uniform("shield")[0]) * is_shield
    return graph.node("ShaderNodeMixShader", {0: hidden, 1: surface, 2: graph.node("ShaderNodeBsdfTransparent")[0]})[0]


def lights(
    graph: NodeShading, light: Wire, has_rim: Wire | float, place: Wire, ball: tuple[Wire, Wire] | None
) -> tuple[Wire, Wire]:
    """The rim's shader, and the light with which rings are drawn."""
    _, rim, hexagons, per_hexagon = graph.uniform("shield")
    edges = (
        _on_ball(graph, place - ball[0], ball[1] * per_hexagon) if ball else _on_any_shape(graph, place * per_hexagon)
    )
    pattern = 1 + hexagons * (edges * 2.6 - 0.9)
    grazing = graph.node("ShaderNodeLayerWeight", {0: 0.5})["Facing"]
    outline = graph.math("POWER", grazing, 5) * 0.7 + (grazing * grazing * 0.09 + 0.004) * pattern
    far_side = 1 - graph.node("ShaderNodeNewGeometry")["Backfacing"] * (0.8 if ball else 0)
    glow = graph.node("ShaderNodeEmission", {0: light, 1: outline * rim * far_side * has_rim})[0]
    return glow, light * (pattern * far_side)


def _edges(graph: Graph, flat: Wire) -> Wire:
    """1 on the edges of hexagons whose centres are 1 apart, one of them at the origin."""
    distances = []
    for shift in ((0, 0, 0), (0.5, ROW / 2, 0)):
        tile = graph.vector("FRACTION", (flat + shift) * (1, 1 / ROW, 0) + (0.5, 0.5, 0))
        off = graph.vector("ABSOLUTE", (tile - (0.5, 0.5, 0)) * (1, ROW, 0))
        distances.append(
            graph.math("MAXIMUM", graph.split(off)[0], graph.vector("DOT_PRODUCT", off, (0.5, ROW / 2, 0)))
        )
    inputs = {0: graph.math("MINIMUM", *distances), 1: 0.5 - LINE, 2: 0.5}
    return graph.node("ShaderNodeMapRange", inputs, interpolation_type="SMOOTHSTEP")[0]


def _on_ball(graph: Graph, outward: Wire, radius: Wire) -> Wire:
    """Fold every direction onto one face of an icosahedron. The tiling has no seam, and twelve pentagons."""
    for _ in range(4):
        outward = graph.vector("ABSOLUTE", outward)
        outward -= graph.math("MINIMUM", graph.vector("DOT_PRODUCT", outward, _MIRROR), 0) * tuple(
            2 * x for x in _MIRROR
        )
    outward = graph.vector("ABSOLUTE", outward)
    on_face = outward / graph.vector("DOT_PRODUCT", outward, _FACE[:]) - _CORNER[:]
    along, side = (_MIDDLE - _CORNER).normalized(), 2 * (_MIDDLE - _CORNER).length
    x, y = (
        graph.vector("DOT_PRODUCT", on_face, (axis * (1 / side))[:]) for axis in (along, (_FACE - _MIDDLE).normalized())
    )
    return _edges(graph, graph.join(x, y, 0) * graph.math("MAXIMUM", graph.math("ROUND", radius * 1.2), 1))


def _on_any_shape(graph: Graph, place: Wire) -> Wire:
    """Project along whichever of the object's axes the surface faces most."""
    normal = graph.node("ShaderNodeTexCoord")["Normal"]
    nx, ny, nz = graph.split(graph.vector("ABSOLUTE", normal))
    x, y, z = graph.split(place)
    on_x = graph.math("GREATER_THAN", nx, graph.math("MAXIMUM", ny, nz))
    on_z = graph.math("GREATER_THAN", nz, graph.math("MAXIMUM", nx, ny))
    return _edges(graph, graph.join(x + (y - x) * on_x, z + (y - z) * on_z, 0))

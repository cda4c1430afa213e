"""The shader that adds a particle's light to whatever lies behind it, and so needs no sorting."""

from ..nodes.graph import Wire
from ..nodes.shading import LIGHT_SCENE
from .look_nodes import ParticleShading

LEAPS, GROWTH = 16, 2.0


def shader(graph: ParticleShading, emission: Wire) -> Wire:
    path = graph.node("ShaderNodeLightPath")
    # Cycles finds a particle from a rough surface only by chance, which shows as speckles.
    scattered = path["Diffuse Depth"] + path["Is Reflection Ray"] * (1 - path["Is Singular Ray"])
    hidden = graph.math("MULTIPLY", scattered, 1 - graph.given(LIGHT_SCENE), clamp=True)
    seen = graph.node("ShaderNodeMixShader", {0: hidden, 1: emission})[0]
    return graph.node("ShaderNodeAddShader", {0: _see_through(graph, path["Transparent Depth"]), 1: seen})[0]


def _see_through(graph: ParticleShading, passed: Wire) -> Wire:
    """Cycles paints a ray black when it runs out of transparent bounces. So its last few leap, ever further."""
    limit = graph.scene_number("cycles.transparent_max_bounces")
    left = limit - passed
    leaps = graph.math("LESS_THAN", left, graph.math("MINIMUM", limit * 0.5, LEAPS)) * graph.math(
        "SIGN", passed * limit
    )
    surface = graph.node("ShaderNodeNewGeometry")
    # A lit surface needs a bounce to spare, so the last leap but one is already as long as the way from the camera.
    length = graph.node("ShaderNodeCameraData")["View Distance"] * graph.math("POWER", GROWTH, 2 - left)
    landing = surface["Position"] - surface["Incoming"] * length
    portal = graph.node("ShaderNodeBsdfRayPortal", {"Position": landing, "Direction": surface["Incoming"] * -1})[0]
    return graph.node("ShaderNodeMixShader", {0: leaps, 1: graph.node("ShaderNodeBsdfTransparent")[0], 2: portal})[0]

"""The shader that adds a particle's light to whatever lies behind it, and so needs no sorting."""

from typing import Any

from .graph import Wire
from .shading import LIGHT_SCENE


def shader(graph: Any, emission: Wire) -> Wire:
    """`graph` is a `GroupShading`."""
    path = graph.node("ShaderNodeLightPath")
    # Cycles finds a particle from a rough surface only by chance, which shows as speckles.
    scattered = path["Diffuse Depth"] + path["Is Reflection Ray"] * (1 - path["Is Singular Ray"])
    hidden = graph.math("MULTIPLY", scattered, 1 - graph.given(LIGHT_SCENE), clamp=True)
    seen = graph.node("ShaderNodeMixShader", {0: hidden, 1: emission})[0]
    return graph.node("ShaderNodeAddShader", {0: graph.node("ShaderNodeBsdfTransparent")[0], 1: seen})[0]

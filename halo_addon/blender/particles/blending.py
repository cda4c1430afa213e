"""The shaders that put a particle over whatever lies behind it: by adding its light, or by covering it."""

import bpy

from ..nodes.graph import Outputs, Wire
from ..nodes.shading import LIGHT_SCENE
from .look_nodes import ParticleShading

LEAPS, GROWTH = 16, 2.0
SURE_BOUNCES = 256


def prepare_for_covering(scene: bpy.types.Scene) -> None:
    """Cycles ends a ray by chance once a particle has dimmed it, which would speckle a patch of one colour."""
    cycles = getattr(scene, "cycles", None)
    if cycles and cycles.min_transparent_bounces < SURE_BOUNCES:
        cycles.min_transparent_bounces = SURE_BOUNCES
        print(f"Halo FX: Raised Cycles' least transparent bounces to {SURE_BOUNCES}, so that colours stay exact.")


def added(graph: ParticleShading, emission: Wire) -> Wire:
    path = graph.node("ShaderNodeLightPath")
    seen = graph.node("ShaderNodeMixShader", {0: _is_hidden(graph, path), 1: emission})[0]
    return graph.node("ShaderNodeAddShader", {0: _see_through(graph, path["Transparent Depth"]), 1: seen})[0]


def covering(graph: ParticleShading, color: Wire, opacity: Wire) -> Wire:
    """Unlit, so that its colour is the same in any light."""
    path, emission = graph.node("ShaderNodeLightPath"), graph.node("ShaderNodeEmission", {0: color})[0]
    share, behind = opacity * (1 - _is_hidden(graph, path)), _see_through(graph, path["Transparent Depth"])
    return graph.node("ShaderNodeMixShader", {0: share, 1: behind, 2: emission})[0]


def _is_hidden(graph: ParticleShading, path: Outputs) -> Wire:
    """Cycles finds a particle from a rough surface only by chance, which shows as speckles."""
    scattered = path["Diffuse Depth"] + path["Is Reflection Ray"] * (1 - path["Is Singular Ray"])
    return graph.math("MULTIPLY", scattered, 1 - graph.given(LIGHT_SCENE), clamp=True)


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

"""Objects that hide the light behind them. Their distance is kept at four spots in each pixel, for smooth edges."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from mathutils import Matrix

from ..arrays import Array
from . import shaders
from .shaders import gpu
from .view import View

SPOTS = ((-0.125, -0.375), (0.375, -0.125), (0.125, 0.375), (-0.375, 0.125))  # no two share a row or a column
FAR = 1e30
SMALL = 200  # points of a mesh, up to which copying them costs less than a draw call for each instance

# For a fragment shader with the sampler `occluders`.
UNHIDDEN = """
float unhidden(float distance) {
  return dot(step(vec4(distance), texelFetch(occluders, ivec2(gl_FragCoord.xy), 0)), vec4(0.25));
}
"""
NEVER_HIDDEN = "float unhidden(float distance) { return 1.0; }\n"


class Occluder(NamedTuple):
    points: Array
    triangles: Array
    placements: list[Matrix]  # to the world, for each instance


def are_same(some: Sequence[Occluder], others: Sequence[Occluder]) -> bool:
    return len(some) == len(others) and all(
        one.placements == other.placements and all(map(np.array_equal, one[:2], other[:2]))
        for one, other in zip(some, others, strict=True)
    )


def _joined(occluder: Occluder) -> Occluder:
    """Many instances of a small mesh, as one mesh."""
    points, triangles, placements = occluder
    if len(placements) == 1 or len(points) > SMALL:
        return occluder
    matrices = np.array(placements, np.float32)
    placed = points @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
    firsts = np.arange(len(placements), dtype=np.int32)[:, None, None] * len(points)
    return Occluder(placed.reshape(-1, 3), (triangles + firsts).reshape(-1, 3), [Matrix()])


@cache
def _shader() -> Any:
    vertex = """
    void main() {
      vec4 seen = params.to_view * vec4(point, 1.0);
      away = -seen.z;
      gl_Position = params.projection * seen;
    }"""
    params = "struct Params { mat4 to_view; mat4 projection; };"
    return shaders.build(params, {"point": 3}, {}, {"away": 1}, (), vertex, "void main() { result = vec4(away); }")


def distances(occluders: Sequence[Occluder], view: View) -> Any | None:
    """A texture with a channel for each spot, or None if nothing hides anything."""
    if not occluders:
        return None
    found, depth = (gpu.types.GPUTexture(view.size, format=kind) for kind in ("RGBA32F", "DEPTH_COMPONENT32F"))
    target = gpu.types.GPUFrameBuffer(depth_slot=depth, color_slots=found)
    joined = map(_joined, occluders)
    batches = [(shaders.batch("TRIS", {"point": each.points}, each.triangles), each.placements) for each in joined]
    with target.bind():
        gpu.state.blend_set("NONE")
        gpu.state.depth_test_set("LESS_EQUAL")
        gpu.state.depth_mask_set(True)
        target.clear(color=(FAR,) * 4)
        for channel, (across, up) in enumerate(SPOTS):
            target.clear(depth=1.0)
            gpu.state.color_mask_set(*(channel == each for each in range(4)))
            projection = view.nudged(-across, -up).projection
            for batch, placements in batches:
                for placement in placements:
                    shaders.draw(_shader(), batch, shaders.block(view.to_view @ placement, projection))
            gpu.state.color_mask_set(True, True, True, True)
        gpu.state.depth_test_set("NONE")
        gpu.state.depth_mask_set(False)
    return found

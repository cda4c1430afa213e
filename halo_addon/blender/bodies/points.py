"""A native point cloud, each point drawn as a soft round dot."""

from typing import Any

import bpy

from ...kernels.canvas import Kernel
from .. import compat
from ..nodes.graph import Wire
from ..nodes.look_groups import GroupShading
from . import flattening
from .body import Body

# EEVEE draws a point as a diamond. A dot that fits inside it is the same in both engines.
DOT = 0.7


class Points(Body):
    def new_data(self, name: str, kernel: Kernel | None) -> Any:
        return compat.new_cloud(name, kernel.count) if kernel else bpy.data.pointclouds.new(name)

    def fits(self, data: Any, kernel: Kernel) -> bool:
        return len(data.points) == kernel.count

    def inspect(self, obj: Any, evaluated: Any) -> None:
        super().inspect(obj, evaluated)
        flattening.guard(obj)

    def coverage(self, graph: GroupShading) -> Wire:
        surface, centre = graph.node("ShaderNodeNewGeometry"), graph.point()["Position"]
        outward = surface["Position"] - centre
        to_world = {"vector_type": "VECTOR", "convert_from": "OBJECT", "convert_to": "WORLD"}
        scale = graph.vector("LENGTH", graph.node("ShaderNodeVectorTransform", {0: 3**-0.5}, **to_world)[0])
        # Point Info's radius is a hundred times too large in EEVEE before 4.5, and the attribute is 0 in Cycles 5.3.
        radius = graph.attribute("radius") * scale
        radius += graph.math("LESS_THAN", radius, 1e-20) * graph.point()["Radius"]
        off_centre = graph.vector("LENGTH", graph.vector("CROSS_PRODUCT", outward, surface["Incoming"]))
        depth_fade, reach, _, _ = graph.uniform("depth")
        behind = graph.vector(
            "DOT_PRODUCT", graph.node("ShaderNodeObjectInfo")["Location"] - centre, surface["Incoming"]
        )
        dimming = 1 - depth_fade * graph.math("MULTIPLY_ADD", behind / (reach * scale), 0.6, 0.5, clamp=True)
        return graph.dot(off_centre / (radius * DOT)) * dimming * (1 - surface["Backfacing"])


BODY = Points()

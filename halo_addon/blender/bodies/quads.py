"""A mesh of separate quads. The first UV map runs over each quad, and the second holds its cell in a picture."""

from typing import Any

import bpy
import numpy as np

from ...kernels.quads import CORNER_UVS
from ..drawing import data_images
from ..drawing.data_images import STAMP
from ..nodes import shading
from ..nodes.graph import Wire
from ..nodes.look_groups import CELLS, GroupShading
from ..scratch import retire
from .body import Body

SPARK_UV, CELL_UV = "Spark", "Cell"


class QuadShading(GroupShading):
    def tint(self) -> Wire:
        return self.look_up(CELLS, self.node("ShaderNodeUVMap", uv_map=CELL_UV)[0])

    def off_centre(self) -> Wire:
        """0 in the middle of a quad, and 1 on the circle that fits it."""
        return self.vector("DISTANCE", self.node("ShaderNodeUVMap", uv_map=SPARK_UV)[0], (0.5, 0.5, 0)) * 2


class Quads(Body):
    shading = QuadShading

    def new_data(self, name: str, kernel: Any) -> Any:
        mesh: Any = bpy.data.meshes.new(name)
        if kernel is None:
            return mesh
        count, corners = kernel.count, np.arange(kernel.count, dtype=np.int32)
        for items, number in (
            (mesh.vertices, count),
            (mesh.edges, count),
            (mesh.loops, count),
            (mesh.polygons, count // 4),
        ):
            items.add(number)
        mesh.polygons.foreach_set("loop_start", corners[::4].copy())
        following = corners + np.tile(np.array([1, 1, 1, -3], np.int32), count // 4)
        for attribute, numbers in (
            (".edge_verts", np.stack([corners, following], axis=1)),
            (".corner_vert", corners),
            (".corner_edge", corners),
        ):
            mesh.attributes[attribute].data.foreach_set("value", numbers.ravel())
        for uv_map, uvs in (
            (SPARK_UV, np.tile(CORNER_UVS, (count // 4, 1))),
            (CELL_UV, kernel.cell_uvs().repeat(4, axis=0)),
        ):
            mesh.attributes.new(uv_map, "FLOAT2", "CORNER").data.foreach_set("vector", uvs.ravel())
        mesh.uv_layers.active_index, mesh.uv_layers[0].active_render = 0, True
        mesh[STAMP] = kernel.stamp
        return mesh

    def fits(self, data: Any, kernel: Any) -> bool:
        return len(data.vertices) == len(data.loops) == kernel.count and data.get(STAMP) == kernel.stamp

    def fit(self, obj: Any, kernel: Any) -> None:
        super().fit(obj, kernel)
        node = _cells_node(obj)
        if node and not data_images.holds(node.image, kernel.stamp):
            # A new image, because Cycles can keep the old pixels of one that is rewritten.
            old, node.image = node.image, data_images.new(".Halo FX Cells", kernel.colors, kernel.stamp)
            node.image.pack()
            retire(old, shading.material_of(obj))

    def inspect(self, obj: Any, evaluated: Any) -> None:
        super().inspect(obj, evaluated)
        if (node := _cells_node(obj)) and node.image is None and STAMP in obj.data:  # in a restored material
            node.image = next((image for image in bpy.data.images if data_images.holds(image, obj.data[STAMP])), None)

    def coverage(self, graph: Any) -> Wire:
        return graph.dot(graph.off_centre())


def _cells_node(obj: Any) -> Any | None:
    material = shading.material_of(obj)
    return material.node_tree.nodes.get(shading.PREFIX + CELLS) if material else None


BODY = Quads()

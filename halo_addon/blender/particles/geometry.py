"""The two kinds of geometry that particles can have. Both are resized in place, where Blender allows it.

Giving an object other data has Blender work out the whole scene's dependencies again, which a show would feel.
"""

from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Mesh, Object

from ...kernels.canvas import Kernel
from ...kernels.quads import CELL_UV, CORNER_UVS, SPARK_UV
from .. import compat, data_images
from ..data_images import STAMP
from ..datablocks import EDITION, discard, retire
from ..nodes import shading
from . import flattening
from .look_nodes import CELLS, ParticleShading, PointShading, QuadShading

COLORS = "halo_fx_colors"  # on a mesh: the stamp of the image that colours it
OWN_POINTS = "halo_fx_points"  # on the data: how many of its points are the effect's


class Geometry:
    shading: type[ParticleShading]

    def new_data(self, name: str) -> Any:
        """With no points."""
        raise NotImplementedError

    def point_count(self, data: Any) -> int:
        raise NotImplementedError

    def fits(self, data: Any, kernel: Kernel) -> bool:
        return self.point_count(data) == kernel.count

    def fit(self, obj: Object, kernel: Kernel) -> None:
        """Give the object a point for each of the kernel's."""
        raise NotImplementedError

    def clear(self, obj: Object) -> None:
        """Free as much as can be freed in place."""
        raise NotImplementedError

    def inspect(self, obj: Object) -> None:
        """Called after any edit to the object."""

    def replace_data(self, obj: Object, new: Any = None, materials: int | None = None) -> ID:
        """Give the object other data, or empty data, and the first `materials` of its own. Returns what it had."""
        old: Any = obj.data
        name = old.name
        obj.data = new = new or self.new_data(name)
        for material in old.materials[:materials]:
            new.materials.append(material)
        if not old.library:
            old.name = f".{name}"
        new.name, new[OWN_POINTS], obj[EDITION] = name, self.point_count(new), old.session_uid
        return old


class PointCloud(Geometry):
    shading = PointShading

    def new_data(self, name: str) -> Any:
        return bpy.data.pointclouds.new(name)

    def point_count(self, data: Any) -> int:
        return len(data.points)

    def fit(self, obj: Any, kernel: Kernel) -> None:
        if not self.fits(obj.data, kernel):
            if compat.RESIZES_POINT_CLOUDS:
                self.clear(obj)
                obj.data.resize(kernel.count)
            else:
                discard(self.replace_data(obj, compat.new_cloud(obj.data.name, kernel.count)))
        obj.data[OWN_POINTS] = kernel.count

    def clear(self, obj: Object) -> None:
        cloud: Any = obj.data
        for name in set(cloud.attributes.keys()) - {"position"}:
            cloud.attributes.remove(cloud.attributes[name])
        if compat.RESIZES_POINT_CLOUDS:
            cloud.resize(0)
        cloud[OWN_POINTS] = len(cloud.points)

    def inspect(self, obj: Object) -> None:
        flattening.guard(obj)


class QuadMesh(Geometry):
    """Separate quads. The first UV map runs over each quad, and the second holds its cell in a picture."""

    shading = QuadShading

    def new_data(self, name: str) -> Any:
        return bpy.data.meshes.new(name)

    def point_count(self, data: Any) -> int:
        return len(data.vertices)

    def fits(self, data: Any, kernel: Any) -> bool:
        return len(data.vertices) == len(data.loops) == kernel.count and data.get(STAMP) == kernel.stamp

    def fit(self, obj: Any, kernel: Any) -> None:
        if not self.fits(obj.data, kernel):
            if obj.data.library:  # Blender would silently skip some of the writes to it
                discard(self.replace_data(obj))
            self.clear(obj)
            _add_quads(obj.data, kernel.cell_uvs())
        obj.data[STAMP], obj.data[OWN_POINTS] = kernel.stamp, kernel.count
        if kernel.colors is not None:
            obj.data[COLORS] = stamp = data_images.stamp_of(kernel.colors)
            # A linked material takes no image of ours, and has the one that its own file was saved with.
            if (node := cells_node(obj)) and not node.id_data.library and not data_images.holds(node.image, stamp):
                # A new image, because Cycles can keep the old pixels of one that is rewritten.
                old, node.image = node.image, data_images.new(".Halo FX Cells", kernel.colors, stamp)
                node.image.pack()
                retire(old, shading.material_of(obj))

    def clear(self, obj: Object) -> None:
        mesh: Any = obj.data
        mesh.clear_geometry()
        mesh[OWN_POINTS] = 0

    def inspect(self, obj: Object) -> None:
        mesh: Any = obj.data
        if (node := cells_node(obj)) and node.image is None and COLORS in mesh:  # in a restored material
            node.image = next((image for image in bpy.data.images if data_images.holds(image, mesh[COLORS])), None)


def cells_node(obj: Object) -> Any | None:
    material = shading.material_of(obj)
    return material.node_tree.nodes.get(shading.PREFIX + CELLS) if material else None


def _add_quads(mesh: Mesh, cell_uvs: np.ndarray) -> None:
    attributes: Any = mesh.attributes
    quads = len(cell_uvs)
    corners = np.arange(4 * quads, dtype=np.int32)
    for items in (mesh.vertices, mesh.edges, mesh.loops):
        items.add(4 * quads)
    mesh.polygons.add(quads)
    mesh.polygons.foreach_set("loop_start", corners[::4].copy())
    following = corners + np.tile(np.array([1, 1, 1, -3], np.int32), quads)
    edges = np.stack([corners, following], axis=1)
    for attribute, numbers in ((".edge_verts", edges), (".corner_vert", corners), (".corner_edge", corners)):
        attributes[attribute].data.foreach_set("value", numbers.ravel())
    for uv_map, uvs in ((SPARK_UV, np.tile(CORNER_UVS, (quads, 1))), (CELL_UV, cell_uvs.repeat(4, axis=0))):
        attributes.new(uv_map, "FLOAT2", "CORNER").data.foreach_set("vector", uvs.ravel())
    mesh.uv_layers.active_index, mesh.uv_layers[0].active_render = 0, True

"""Geometry that a user has joined or added to an effect's own. It would be drawn over, so it becomes a child object."""

from typing import Any

import bpy  # isort: skip
import bmesh
import numpy as np

from ...kernels.quads import CORNER_UVS, SPARK_UV
from .. import compat
from ..attributes import copy_attributes, read_field
from .geometry import OWN_POINTS, Geometry


def separate(obj: bpy.types.Object, geometry: Geometry) -> bool:
    """Returns whether there was any. If so, the object still holds it too."""
    data: Any = obj.data
    if data.get(OWN_POINTS) == geometry.point_count(data) or data.library or obj.mode == "EDIT":
        return False
    theirs = _added_to_mesh(data) if data.id_type == "MESH" else _added_to_cloud(data)
    if theirs is None:
        data[OWN_POINTS] = geometry.point_count(data)
        return False
    theirs.name = f"{obj.name} Joined"
    child = bpy.data.objects.new(theirs.name, theirs)
    child.parent = obj
    for group in obj.vertex_groups if not child.vertex_groups else ():
        child.vertex_groups.new(name=group.name)
    for collection in obj.users_collection:
        collection.objects.link(child)
    return True


def _added_to_mesh(mesh: bpy.types.Mesh) -> Any | None:
    """All but the sparks, which are known by their UVs."""
    editable = bmesh.new()
    try:
        editable.from_mesh(mesh)
        uv_map, corners = editable.loops.layers.uv.get(SPARK_UV), [tuple(corner) for corner in CORNER_UVS.tolist()]
        sparks = [face for face in editable.faces if uv_map and [loop[uv_map].uv[:] for loop in face.loops] == corners]
        bmesh.ops.delete(editable, geom=sparks, context="FACES")
        if not editable.verts:
            return None
        theirs = mesh.copy()
        editable.to_mesh(theirs)
    finally:
        editable.free()
    for key in list(theirs.keys()):
        del theirs[key]
    used = read_field(theirs.polygons, "material_index", np.int32)
    if theirs.materials and used.all():  # the first is the effect's
        theirs.materials.pop(index=0)
    return theirs


def _added_to_cloud(cloud: bpy.types.PointCloud) -> Any | None:
    first = cloud.get(OWN_POINTS, len(cloud.points))
    if len(cloud.points) <= first:
        return None
    theirs = compat.new_cloud(cloud.name, len(cloud.points) - first)
    copy_attributes(cloud, theirs, slice(first, None))
    for material in cloud.materials[1:]:
        theirs.materials.append(material)
    return theirs

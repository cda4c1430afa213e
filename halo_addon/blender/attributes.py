"""Copies of Blender's geometry, as arrays."""

from typing import Any

import numpy as np
from bpy.types import Mesh, PointCloud

from ..arrays import Array

_FIELDS = {"FLOAT": ("value", ()), "FLOAT_VECTOR": ("vector", (3,)), "FLOAT_COLOR": ("color", (4,))}
_NUMBERS = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": bool}


def read_attribute(attribute: Any) -> Array:
    """An attribute of numbers, vectors or colours."""
    field, shape = _FIELDS[attribute.data_type]
    values = np.empty((len(attribute.data), *shape), np.float32)
    attribute.data.foreach_get(field, values.ravel())
    return values


def write_attribute(data: Mesh | PointCloud, name: str, values: Array) -> None:
    """A value for each point."""
    attributes: Any = data.attributes
    kind = next(kind for kind, (_, shape) in _FIELDS.items() if shape == values.shape[1:])
    attribute = attributes.get(name) or attributes.new(name, kind, "POINT")
    attribute.data.foreach_set(_FIELDS[kind][0], values.ravel())


def copy_attributes(source: Mesh | PointCloud, target: Mesh | PointCloud, part: slice) -> None:
    """Some of a point cloud's points, with attributes of every type."""
    originals: Any = source.attributes
    for attribute in originals:
        field = next(each for each in attribute.data[0].bl_rna.properties if each.identifier != "rna_type")
        values = np.empty((len(attribute.data), field.array_length or 1), _NUMBERS[field.type])
        attribute.data.foreach_get(field.identifier, values.ravel())
        copy: Any = target.attributes.get(attribute.name) or target.attributes.new(
            attribute.name, attribute.data_type, "POINT"
        )
        copy.data.foreach_set(field.identifier, values[part].ravel())


def triangles_of(mesh: Mesh) -> tuple[Array, Array]:
    """The vertices, and each triangle's three of them."""
    points, corners = np.empty((len(mesh.vertices), 3), np.float32), np.empty(3 * len(mesh.loop_triangles), np.int32)
    mesh.vertices.foreach_get("co", points.ravel())
    mesh.loop_triangles.foreach_get("vertices", corners)
    return points, corners.reshape(-1, 3)

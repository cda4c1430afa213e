"""Copies of Blender's geometry, as arrays."""

from typing import Any

import numpy as np
from bpy.types import Mesh, PointCloud

from ..arrays import Array

# For each type of attribute that holds floats: its field, and the shape of one value.
FIELDS = {
    "FLOAT": ("value", ()),
    "FLOAT2": ("vector", (2,)),
    "FLOAT_VECTOR": ("vector", (3,)),
    "FLOAT_COLOR": ("color", (4,)),
    "BYTE_COLOR": ("color", (4,)),
}
_NUMBERS = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": bool}


def read_field(items: Any, field: str, dtype: type, *shape: int) -> Array:
    """One property of every item of a collection. `shape` is that of one value."""
    values = np.empty((len(items), *shape), dtype)
    items.foreach_get(field, values.ravel())
    return values


def read_attribute(attribute: Any) -> Array:
    """An attribute of numbers, vectors or colours."""
    field, shape = FIELDS[attribute.data_type]
    return read_field(attribute.data, field, np.float32, *shape)


def write_attribute(data: Mesh | PointCloud, name: str, values: Array) -> None:
    """A value for each point."""
    attributes: Any = data.attributes
    kind = next(kind for kind, (_, shape) in FIELDS.items() if shape == values.shape[1:])
    attribute = attributes.get(name) or attributes.new(name, kind, "POINT")
    attribute.data.foreach_set(FIELDS[kind][0], values.ravel())


def copy_attributes(source: Mesh | PointCloud, target: Mesh | PointCloud, part: slice) -> None:
    """Some of a point cloud's points, with attributes of every type."""
    originals: Any = source.attributes
    for attribute in originals:
        field = next(each for each in attribute.data[0].bl_rna.properties if each.identifier != "rna_type")
        values = read_field(attribute.data, field.identifier, _NUMBERS[field.type], field.array_length or 1)
        copy: Any = target.attributes.get(attribute.name) or target.attributes.new(
            attribute.name, attribute.data_type, "POINT"
        )
        copy.data.foreach_set(field.identifier, values[part].ravel())


def triangles_of(mesh: Mesh) -> tuple[Array, Array]:
    """The vertices, and each triangle's three of them."""
    return read_field(mesh.vertices, "co", np.float32, 3), read_field(mesh.loop_triangles, "vertices", np.int32, 3)

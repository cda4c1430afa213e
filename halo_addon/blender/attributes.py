"""Copies of Blender's geometry, as arrays."""

from typing import Any

import numpy as np

from ..arrays import Array

_FIELDS = {"FLOAT": ("value", ()), "FLOAT_VECTOR": ("vector", (3,)), "FLOAT_COLOR": ("color", (4,))}
_NUMBERS = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": bool}


def read_attribute(attribute: Any) -> Array:
    """An attribute of numbers, vectors or colours."""
    field, shape = _FIELDS[attribute.data_type]
    values = np.empty((len(attribute.data), *shape), np.float32)
    attribute.data.foreach_get(field, values.ravel())
    return values


def write_attribute(data: Any, name: str, values: Array) -> None:
    """A value for each point."""
    kind = next(kind for kind, (_, shape) in _FIELDS.items() if shape == values.shape[1:])
    attribute = data.attributes.get(name) or data.attributes.new(name, kind, "POINT")
    attribute.data.foreach_set(_FIELDS[kind][0], values.ravel())


def copy_attributes(source: Any, target: Any, part: slice) -> None:
    """Some of a point cloud's points, with attributes of every type."""
    for attribute in source.attributes:
        field = next(each for each in attribute.data[0].bl_rna.properties if each.identifier != "rna_type")
        values = np.empty((len(attribute.data), field.array_length or 1), _NUMBERS[field.type])
        attribute.data.foreach_get(field.identifier, values.ravel())
        copy = target.attributes.get(attribute.name) or target.attributes.new(
            attribute.name, attribute.data_type, "POINT"
        )
        copy.data.foreach_set(field.identifier, values[part].ravel())


def triangles_of(mesh: Any) -> tuple[Array, Array]:
    """The vertices, and each triangle's three of them."""
    points, corners = np.empty((len(mesh.vertices), 3), np.float32), np.empty(3 * len(mesh.loop_triangles), np.int32)
    mesh.vertices.foreach_get("co", points.ravel())
    mesh.loop_triangles.foreach_get("vertices", corners)
    return points, corners.reshape(-1, 3)

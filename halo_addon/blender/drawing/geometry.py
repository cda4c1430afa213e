"""Copies of Blender's geometry, as arrays."""

from typing import Any

import numpy as np

from ...kernels.canvas import Array


def read_attribute(attribute: Any) -> Array:
    """An attribute of numbers or vectors."""
    is_vector = attribute.data_type == "FLOAT_VECTOR"
    values = np.empty((len(attribute.data), 3) if is_vector else len(attribute.data), np.float32)
    attribute.data.foreach_get("vector" if is_vector else "value", values.ravel())
    return values


def triangles_of(mesh: Any) -> tuple[Array, Array]:
    """The vertices, and each triangle's three of them."""
    points, corners = np.empty((len(mesh.vertices), 3), np.float32), np.empty(3 * len(mesh.loop_triangles), np.int32)
    mesh.vertices.foreach_get("co", points.ravel())
    mesh.loop_triangles.foreach_get("vertices", corners)
    return points, corners.reshape(-1, 3)

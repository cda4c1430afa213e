"""A ripple at one instant, copied out of the depsgraph."""

import zlib
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from bpy.types import DepsgraphObjectInstance, Mesh
from mathutils import Matrix

from ...arrays import Array
from ...blender import runtime
from ...blender.attributes import read_field, triangles_of
from ...blender.nodes.shading import PREFIX
from ...looks.shading import Uniforms
from .. import look, props
from ..live import LiveRipple
from ..materials import layers
from ..mesh import rest
from ..shader.rings import Tabulated


@dataclass(eq=False)
class Geometry:
    inputs: dict[str, Array]  # of the vertex shader
    triangles: Array


class Ripple(NamedTuple):
    geometry: Geometry
    to_world: Matrix
    hits: Tabulated
    uniforms: Uniforms
    style: look.Style
    prop: str  # which of the stage's surfaces it lies on, if any
    behind: tuple[float, ...]  # the background, which a prop replaces

    @property
    def opacity(self) -> float:
        return self.uniforms["shield"][0] if self.style.is_shield else 1.0

    @property
    def is_see_through(self) -> bool:
        return self.opacity < 1


class Layer:
    """A clear copy of the mesh, which only nodes need. It has no light, and hides none."""

    is_see_through = True


_geometries: WeakValueDictionary[tuple[int, ...], Geometry] = WeakValueDictionary()


def read(instance: DepsgraphObjectInstance, behind: tuple[float, ...] | None) -> Ripple | Layer | None:
    """None where there is only the plain mesh. With no background `behind` it, a prop is a plain mesh too."""
    obj: Any = instance.object
    live, attributes = runtime.live_of(obj.original), obj.data.attributes
    if layers.ATTRIBUTE in attributes:
        return Layer()
    if not isinstance(live, LiveRipple) or live.table is None:
        return None
    if instance.is_instance and rest.ATTRIBUTE not in attributes:  # scattered over the mesh by the user's nodes
        return None
    uniforms = {name: tuple(obj[PREFIX + name]) for name in look.NAMES}
    own = obj.original.data.materials[0] if behind and obj.original.data.materials else None
    prop, is_shield = own.get(props.MARK, "") if own else "", live.style.is_shield
    if not (prop or is_shield or (any(uniforms["light"][:3]) and live.hits.has_rings(uniforms["rings"][3]))):
        return None
    geometry = _geometry(obj.data, is_shield or bool(prop))
    return Ripple(
        geometry, instance.matrix_world.copy(), live.table, uniforms, live.style, prop, behind or (0, 0, 0, 0)
    )


def _geometry(mesh: Mesh, with_normals: bool) -> Geometry:
    """Instances of one mesh share their copy."""
    points, triangles = triangles_of(mesh)
    inputs = {"point": points, "rest": rest.points(mesh)}
    if with_normals:  # which differ between a vertex's corners at a sharp edge
        vertices = read_field(mesh.loops, "vertex_index", np.int32)
        normals = read_field(mesh.corner_normals, "vector", np.float32, 3)
        triangles = read_field(mesh.loop_triangles, "loops", np.int32, 3)
        inputs = {name: values[vertices] for name, values in inputs.items()} | {"corner_normal": normals}
    key = tuple(zlib.crc32(each.data) for each in (triangles, *inputs.values()))
    return _geometries.setdefault(key, Geometry(inputs, triangles))

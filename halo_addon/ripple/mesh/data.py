"""The mesh of an object that ripples, which is always a mesh object."""

from typing import cast

from bpy.types import Mesh, Object


def mesh_of(obj: Object) -> Mesh:
    return cast(Mesh, obj.data)

"""Carries the hits along when a whole mesh is transformed, as by Apply Scale or Set Origin.

A few vertices are noted on the object. They are scene data, so that undo takes them back with the hits.
"""

from collections.abc import Iterable

import numpy as np
from bpy.types import Mesh, Object

from ...blender import properties
from ...blender.attributes import read_attribute, read_field
from .. import point_maths
from . import rest
from .data import mesh_of

ANCHORS = "halo_fx_anchors"  # "of": the mesh's vertex count, "vertices", and their "places"
SPREAD = 12  # besides the outermost


def _places(mesh: Mesh, vertices: Iterable[int]) -> list[float]:
    return [part for index in vertices for part in mesh.vertices[index].co]


def follow(obj: Object) -> None:
    mesh, noted = mesh_of(obj), obj.get(ANCHORS)
    if obj.mode == "EDIT" or obj.library or obj.override_library or not mesh.vertices:
        return
    if noted and noted["of"] == len(mesh.vertices):
        before, after = list(noted["places"]), _places(mesh, noted["vertices"])
        if before == after:
            return
        hits = properties.settings_of(obj).hits
        places = read_field(hits, "place", np.float32, 3)
        moved = point_maths.carried(*(np.reshape(each, (-1, 3)) for each in (places, before, after)))
        if moved is not None:
            hits.foreach_set("place", moved.astype(np.float32).ravel())
            obj.pop(rest.METRIC, None)
    columns = np.ascontiguousarray(read_attribute(mesh.attributes["position"]).T)
    spread = np.random.default_rng(0).integers(len(mesh.vertices), size=SPREAD)
    vertices = np.unique([*spread, *columns.argmin(axis=1), *columns.argmax(axis=1)]).tolist()
    obj[ANCHORS] = {"of": len(mesh.vertices), "vertices": vertices, "places": _places(mesh, vertices)}

"""Stores each point's rest position, which stays with it while the mesh deforms. Hits and rings are placed by it."""

from typing import Any

import numpy as np
from bpy.types import Mesh, Modifier, Object
from mathutils import Vector
from mathutils.interpolate import poly_3d_calc

from ...arrays import Array
from ...blender import animation
from ...blender.attributes import read_attribute
from ...blender.nodes import modifiers
from ...blender.nodes.graph import Graph, new_tree
from ...core.errors import HaloError
from . import copiers, stack
from .data import mesh_of

ATTRIBUTE = copiers.REST
MARK = "halo_fx_rest"
HAD_REST_POSITION = "halo_fx_had_rest_position"
METRIC = "halo_fx_metric"
USE_REST = "Socket_1"

_STILL = {
    "BEVEL", "BOOLEAN", "DECIMATE", "EDGE_SPLIT", "MASK", "MULTIRES", "REMESH", "SKIN", "SOLIDIFY", "SUBSURF",
    "TRIANGULATE", "WEIGHTED_NORMAL", "WELD", "WIREFRAME", "COLLISION", "PARTICLE_SYSTEM", "UV_PROJECT", "UV_WARP",
    "SCREW",
}  # fmt: skip


def attach(obj: Object) -> None:
    modifier = modifiers.attach(obj, MARK, _build)
    if stack.is_fixed(modifier):
        order = [each for each in obj.modifiers if stack.is_fixed(each) or not modifiers.is_ours(each)]
    else:
        order = _order(obj, modifier)
    late = [each for each in order[order.index(modifier) :] if copiers.is_one(each) and not stack.is_fixed(each)]
    for copier, (before, after) in zip(late, copiers.keep(obj, late), strict=True):
        order[order.index(copier) : order.index(copier) + 1] = before, copier, after
    stack.arrange(obj, order)


def _order(obj: Object, modifier: Modifier) -> list[Modifier]:
    """The user's modifiers, with ours where the shape is built but not yet bent, or else reading the rest position."""
    if HAD_REST_POSITION not in obj:
        obj[HAD_REST_POSITION] = obj.add_rest_position_attribute
    theirs = [each for each in obj.modifiers if not modifiers.is_ours(each)]
    at = next((at for at, each in enumerate(theirs) if _bends(each)), len(theirs))
    # Blender's rest position is from before all modifiers, so a screw would give every turn the same one.
    use_rest = (
        not any(each.type == "SCREW" for each in theirs[:at]) if mesh_of(obj).shape_keys else at == 0 < len(theirs)
    )
    if use_rest:
        at = next((at for at, each in enumerate(theirs) if copiers.is_one(each)), len(theirs))
    if use_rest and not obj.add_rest_position_attribute:
        obj.add_rest_position_attribute = True
    modifiers.update(modifier, {USE_REST: use_rest})
    return [*theirs[:at], modifier, *theirs[at:]]


def may_bend(obj: Object) -> bool:
    return bool(mesh_of(obj).shape_keys) or any(_bends(each) and not modifiers.is_ours(each) for each in obj.modifiers)


def _bends(modifier: Modifier) -> bool:
    return modifier.type not in _STILL and not copiers.is_one(modifier)


def detach(obj: Object) -> None:
    modifiers.detach(obj, MARK)
    copiers.keep(obj, [])
    obj.add_rest_position_attribute = bool(obj.get(HAD_REST_POSITION, obj.add_rest_position_attribute))


def _build() -> Any:
    graph = Graph(new_tree("Halo FX Rest", "Geometry"))
    given, output = graph.interface({"Geometry": "Geometry", "Use Rest": "Bool"}, {"Geometry": "Geometry"})
    position = graph.node("GeometryNodeInputPosition")[0]
    rest = graph.node("GeometryNodeInputNamedAttribute", {"Name": "rest_position"}, data_type="FLOAT_VECTOR")
    place = graph.either(
        given["Use Rest"], graph.either(rest["Exists"], rest[0], position, "VECTOR"), position, "VECTOR"
    )
    stored = graph.node(
        "GeometryNodeStoreNamedAttribute", {0: given[0], "Name": ATTRIBUTE, "Value": place}, data_type="FLOAT_VECTOR"
    )[0]
    graph.feed(output.inputs[0], stored)
    graph.arrange()
    return graph.tree


def points(mesh: Mesh) -> Array:
    return (
        read_attribute(mesh.attributes.get(ATTRIBUTE) or mesh.attributes["position"])
        if mesh.vertices
        else np.zeros((1, 3))
    )


def place_of(evaluated: Object, face: int, local: Vector) -> Vector:
    """The rest place of a point on a face of the evaluated mesh."""
    mesh: Any = evaluated.data
    rest = mesh.attributes.get(ATTRIBUTE)
    if rest is None:
        raise HaloError(
            f"A modifier on {evaluated.name!r} rebuilds the mesh after it deforms, so hits cannot stick to it."
        )
    corners = mesh.polygons[face].vertices
    weights: Any = poly_3d_calc([mesh.vertices[index].co for index in corners], local)
    return sum((rest.data[index].vector * weight for index, weight in zip(corners, weights, strict=True)), Vector())


def metric(obj: Object, evaluated: Object) -> tuple[float, ...]:
    """The scale under which rings are round. It follows the object's, unless that is animated."""
    stored = obj.get(METRIC)
    if stored is None or not _scale_may_change(obj):
        scale = [  # an axis that has collapsed keeps its last length, as keys may open it again
            abs(part) if abs(part) > 1e-6 else last
            for part, last in zip(evaluated.matrix_world.to_scale()[:], stored or (1.0, 1.0, 1.0), strict=True)
        ]
        if stored is None or not np.allclose(stored[:], scale, rtol=1e-4, atol=0):
            obj[METRIC] = scale
    return tuple(obj[METRIC])


def _scale_may_change(obj: Object) -> bool:
    if obj.constraints or obj.parent_type == "BONE" or animation.is_animated(obj, "scale"):
        return True
    return obj.parent is not None and _scale_may_change(obj.parent)

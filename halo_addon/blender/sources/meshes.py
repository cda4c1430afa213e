"""A whole model as it is posed: an object, its children and all their instances, in the world's space.

Nothing here makes a data-block or updates a depsgraph, so it is safe in a handler, also during a render. A part that
the depsgraph leaves out, such as a disabled one that nothing depends on, is read without its modifiers.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Collection, Curves, Depsgraph, Mesh, Object, PointCloud

from ...arrays import Array
from ...core.errors import HaloError
from ...effects import features
from .. import compat, properties
from ..attributes import FIELDS, read_attribute, read_field
from . import paints

F32, I32 = np.float32, np.int32
MAX_POINTS = 20_000_000
MAX_NESTING = 16  # of instances, since a collection can hold an instance of itself
OUTLINED = ("CURVE", "FONT", "SURFACE", "META")  # types of object that Blender makes a mesh of on request


class Coat(NamedTuple):
    """What colours a run of a model's triangles: those of one mesh, repeated for each of its instances."""

    length: int
    slots: Array  # of the mesh's triangles
    materials: tuple[int | None, ...]  # of each slot, by session_uid
    paints: tuple[paints.Paint, ...]  # of each slot
    attributes: dict[str, Array]  # three numbers at each corner of the mesh's triangles


class Model(NamedTuple):
    """It holds none of Blender's data, so it may be kept."""

    points: Array
    triangles: Array  # three points each, anticlockwise from outside
    edges: Array  # two points each, without the diagonals of faces
    coats: tuple[Coat, ...]

    def colors(self, triangle_indices: Array, barycentric_weights: Array) -> Array:
        """Base colours in the scene's linear space. Each call reads the textures, so ask for all places at once."""
        found = np.ones((len(triangle_indices), 3), F32)
        starts = np.cumsum([0, *(coat.length for coat in self.coats)])
        owners = np.searchsorted(starts, triangle_indices, "right") - 1
        painted: dict[paints.Paint, list[tuple[Coat, Array, Array]]] = {}
        for number, rows in _groups(owners):
            coat = self.coats[number]
            own = (triangle_indices[rows] - starts[number]) % len(coat.slots)
            for slot, chosen in _groups(coat.slots[own]):
                painted.setdefault(coat.paints[slot], []).append((coat, rows[chosen], own[chosen]))
        for paint, places in painted.items():

            def attribute(name: str, places: list[tuple[Coat, Array, Array]] = places) -> Array:
                return np.concatenate(
                    [_blend(coat.attributes.get(name), own, barycentric_weights[rows]) for coat, rows, own in places]
                )

            found[np.concatenate([rows for _, rows, _ in places])] = paints.colors(paint, attribute)
        return np.nan_to_num(found, posinf=1).clip(0)


class _Piece(NamedTuple):
    data: Mesh | Curves | PointCloud  # valid only until the next piece is asked for
    matrices: Array  # one for each time that it appears
    owner: Object | None  # whose slots hold its materials; None if it has them itself


def parts(obj: Object) -> list[Object]:
    """The original objects, hidden or not, but for particle effects and helpers such as a Boolean's cutter."""
    obj = obj.original  # pyright: ignore
    return [
        part
        for part in (obj, *obj.children_recursive)
        if not properties.can(part, features.PARTICLES)
        and (part == obj or not (part.hide_render and part.display_type in ("WIRE", "BOUNDS")))
    ]


def points(obj: Object, depsgraph: Depsgraph) -> Array:
    """The same as those of `read`, for much less work."""
    return _joined([_placed(piece) for piece in _pieces(obj, depsgraph)], 3, F32)


def read(obj: Object, depsgraph: Depsgraph, frame: float | None = None) -> Model:
    """Animated colours are taken at the frame, if one is given. A model with nothing in it has empty arrays."""
    return _model(_pieces(obj, depsgraph), frame)


def read_mesh(mesh: Mesh, frame: float | None = None) -> Model:
    return _model(iter([_Piece(mesh, np.eye(4, dtype=F32)[None], None)]), frame)


def _model(pieces: Iterator[_Piece], frame: float | None) -> Model:
    placed, triangles, edges, coats, start = [], [], [], [], 0
    for piece in pieces:
        placed.append(_placed(piece))
        starts = np.arange(start, start + len(placed[-1]), _size(piece.data), dtype=I32)[:, None, None]
        edges.append((_edges(piece.data) + starts).reshape(-1, 2))
        start += len(placed[-1])
        if isinstance(mesh := piece.data, Mesh) and len(mesh.polygons):
            corners = read_field(mesh.loop_triangles, "loops", I32, 3)
            if np.linalg.det(piece.matrices[0]) < 0:
                corners = corners[:, ::-1]
            vertices = read_field(mesh.loops, "vertex_index", I32)[corners]
            triangles.append((vertices + starts).reshape(-1, 3))
            coats.append(_coat(piece, mesh, corners, vertices, frame))
    return Model(_joined(placed, 3, F32), _joined(triangles, 3, I32), _joined(edges, 2, I32), tuple(coats))


def _pieces(obj: Object, depsgraph: Depsgraph) -> Iterator[_Piece]:
    """None is empty, and a piece's matrices either all mirror or all do not."""
    total, originals = 0, parts(obj)
    for part in originals:
        if part.parent in originals and part.parent.instance_type in ("VERTS", "FACES"):  # pyright: ignore
            continue  # only its instances show
        evaluated = part.evaluated_get(depsgraph)
        for piece in _of_object(evaluated, np.array([evaluated.matrix_world], F32), depsgraph, 0):
            total += (size := _size(piece.data)) * len(piece.matrices)
            if total > MAX_POINTS:
                raise HaloError(f"The model {obj.name!r} has more than {MAX_POINTS:,} vertices, which is the limit.")
            mirrors = np.linalg.det(piece.matrices) < 0
            for chosen in (~mirrors, mirrors):
                if size and chosen.any():
                    yield piece._replace(matrices=piece.matrices[chosen])


def _of_object(obj: Any, matrices: Array, depsgraph: Depsgraph, depth: int) -> Iterator[_Piece]:
    if depth > MAX_NESTING or properties.can(obj.original, features.PARTICLES):
        return
    if obj.instance_type == "COLLECTION" and obj.instance_collection:
        yield from _of_collection(obj.instance_collection, matrices, depsgraph, depth + 1)
        return
    if obj.show_instancer_for_render or not (obj.instance_type in ("VERTS", "FACES") or obj.particle_systems):
        yield from _own(obj, matrices)
    makes_more = obj.is_instancer or obj.particle_systems or any(each.type == "NODES" for each in obj.modifiers)
    if not (makes_more and obj.is_evaluated and obj.data):
        return
    if compat.READS_GEOMETRY_SETS:
        geometry = obj.evaluated_geometry()
        for kind, data in (("MESH", geometry.mesh), ("CURVES", geometry.curves), ("POINTCLOUD", geometry.pointcloud)):
            if data and obj.type not in (kind, *OUTLINED):
                yield _Piece(data, matrices, None)
        yield from _of_instances(geometry, matrices, depsgraph, depth)
    else:
        back = np.array(obj.matrix_world.inverted_safe(), F32)
        for piece in _listed_instances(obj, depsgraph):
            yield piece._replace(matrices=((matrices @ back)[:, None] @ piece.matrices).reshape(-1, 4, 4))


def _of_collection(collection: Any, matrices: Array, depsgraph: Depsgraph, depth: int) -> Iterator[_Piece]:
    shift = np.eye(4, dtype=F32)
    shift[:3, 3] -= collection.instance_offset[:]
    for member in collection.original.all_objects:
        if not member.hide_render:
            evaluated = member.evaluated_get(depsgraph)
            yield from _of_object(evaluated, matrices @ shift @ np.array(evaluated.matrix_world, F32), depsgraph, depth)


def _own(obj: Any, matrices: Array) -> Iterator[_Piece]:
    if obj.type in OUTLINED or (obj.type == "MESH" and obj.mode == "EDIT"):
        try:
            if mesh := obj.to_mesh():
                yield _Piece(mesh, matrices, obj)
        finally:
            obj.to_mesh_clear()
    elif isinstance(obj.data, Mesh | Curves | PointCloud):
        yield _Piece(obj.data, matrices, obj)


def _of_instances(geometry: Any, matrices: Array, depsgraph: Depsgraph, depth: int) -> Iterator[_Piece]:
    cloud = geometry.instances_pointcloud()
    if not cloud or not len(cloud.points):
        return
    if len(cloud.points) * len(matrices) > MAX_POINTS:
        raise HaloError(f"The model has more than {MAX_POINTS:,} instances, which is the limit.")
    transforms = read_field(cloud.attributes["instance_transform"].data, "value", F32, 4, 4)
    references = geometry.instance_references()
    for number, rows in _groups(read_field(cloud.attributes[".reference_index"].data, "value", I32)):
        reference, placed = references[number], (matrices[:, None] @ transforms[rows].swapaxes(1, 2)).reshape(-1, 4, 4)
        if isinstance(reference, Object):
            yield from _of_object(reference.evaluated_get(depsgraph), placed, depsgraph, depth + 1)
        elif isinstance(reference, Collection):
            yield from _of_collection(reference, placed, depsgraph, depth + 1)
        elif reference is not None:
            held = (reference.mesh, reference.curves, reference.pointcloud)
            yield from (_Piece(data, placed, None) for data in held if data)
            yield from _of_instances(reference, placed, depsgraph, depth + 1)


def _listed_instances(obj: Object, depsgraph: Depsgraph) -> Iterator[_Piece]:
    """From the list of all that the scene shows, which is the only way before Blender 4.5. It lacks nodes' curves."""
    found: dict[tuple[Any, Object | None], list[Array]] = {}
    for instance in depsgraph.object_instances:
        if not instance.is_instance or instance.parent != obj:
            continue
        shown: Any = instance.object
        source = shown.original.evaluated_get(depsgraph)
        is_whole_object = source != obj and source.type == shown.type
        # An outlined object's surface is listed once more, as an instance that is nested no deeper than the object.
        is_repeat = source.type in OUTLINED and (source != obj or instance.persistent_id[1] == 2**31 - 1)
        is_geometry = isinstance(shown.data, Mesh | Curves | PointCloud) and not is_repeat
        if (is_whole_object or is_geometry) and not properties.can(shown.original, features.PARTICLES):
            owner = source if is_whole_object and (source.data == shown.data or source.type in OUTLINED) else None
            found.setdefault((shown.data, owner), []).append(np.array(instance.matrix_world, F32))
    for (data, owner), matrices in found.items():
        if owner or data:
            yield from _own(owner, np.array(matrices)) if owner else [_Piece(data, np.array(matrices), None)]


def _size(data: Mesh | Curves | PointCloud) -> int:
    return len(data.vertices if isinstance(data, Mesh) else data.points)


def _placed(piece: _Piece) -> Array:
    position = read_attribute(piece.data.attributes["position"])
    placed = position @ np.ascontiguousarray(piece.matrices[:, :3, :3].swapaxes(1, 2))
    placed += piece.matrices[:, None, :3, 3]
    return placed.reshape(-1, 3)


def _edges(data: Any) -> Array:
    if isinstance(data, Mesh):
        return read_field(data.edges, "vertices", I32, 2)
    if isinstance(data, PointCloud):
        return np.zeros((0, 2), I32)
    offsets = read_field(data.curve_offset_data, "value", I32)
    edges = np.arange(len(data.points), dtype=I32)[:, None] + np.array([0, 1], I32)
    edges[offsets[1:] - 1, 1] = offsets[:-1]
    cyclic = data.attributes.get("cyclic")
    is_open = ~read_field(cyclic.data, "value", bool) if cyclic else slice(None)
    return np.delete(edges, (offsets[1:] - 1)[is_open], axis=0)


def _coat(piece: _Piece, mesh: Mesh, corners: Array, vertices: Array, frame: float | None) -> Coat:
    owner = piece.owner
    materials: list[Any] = [slot.material for slot in owner.material_slots] if owner else [*mesh.materials]
    materials = materials or [None]
    painted = tuple(paints.of(material, frame) for material in materials)
    defaults = {
        paints.UV: next((layer.name for layer in mesh.uv_layers if layer.active_render), ""),
        paints.VERTEX_COLOR: mesh.color_attributes.default_color_name or next(iter(mesh.color_attributes.keys()), ""),
    }
    faces = read_field(mesh.loop_triangles, "polygon_index", I32)
    rows = {"POINT": vertices, "CORNER": corners, "FACE": faces[:, None].repeat(3, axis=1)}
    attributes = {}
    for name in sorted({paints.UV}.union(*map(paints.attributes_in, painted))):
        attribute: Any = mesh.attributes.get(name) or mesh.attributes.get(defaults.get(name, ""))
        if attribute and attribute.data_type in FIELDS and attribute.domain in rows:
            values = read_attribute(attribute).reshape(len(attribute.data), -1)
            attributes[name] = values[:, np.arange(3) % values.shape[1]][rows[attribute.domain]]
        elif name == paints.OBJECT_COLOR and owner:
            attributes[name] = np.broadcast_to(np.array(owner.color[:3], F32), (*corners.shape, 3))
    slots = read_field(mesh.loop_triangles, "material_index", I32).clip(0, len(materials) - 1)
    uids = tuple(material.original.session_uid if material else None for material in materials)
    return Coat(len(slots) * len(piece.matrices), slots, uids, painted, attributes)


def _blend(corners: Array | None, triangles: Array, weights: Array) -> Array:
    """An attribute that the mesh lacks is white."""
    return (
        np.ones((len(triangles), 3), F32) if corners is None else np.einsum("ijk,ij->ik", corners[triangles], weights)
    )


def _groups(labels: Array) -> Iterator[tuple[int, Array]]:
    """Each label, and where it stands."""
    order = np.argsort(labels, kind="stable")
    runs = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    return ((int(labels[run[0]]), run) for run in runs if len(run))


def _joined(arrays: list[Array], width: int, dtype: type) -> Array:
    return arrays[0] if len(arrays) == 1 else np.concatenate([np.zeros((0, width), dtype), *arrays])

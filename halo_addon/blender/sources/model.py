"""A copy of the mesh that a model firework forms, so that animating or deleting the original changes no frame."""

from collections.abc import Hashable, Mapping
from typing import Any

from bpy.types import Mesh, Object

import bpy  # isort: skip
import bmesh
import numpy as np

from ...arrays import Array
from ...core.color import from_hex
from ...core.errors import HaloError
from ...kernels.fireworks.model import ModelMesh
from ...timeline.moment import Moment
from .. import datablocks, properties, working_space
from ..context import current_context
from ..datablocks import retire
from . import meshes, paints
from .source import Source, weighed

COPY = "halo_fx_surface"
IN_COLOR = "halo_fx_in_color"  # an older file's firework lacks it, and keeps one flat colour for each material
SUZANNE_COLORS = ("#FF5FA2", "#FFD27A", "#7AE1FF")  # from her chin up
DARKEST = 0.04  # light that a black part gets, so that it is not a hole in the model


class ModelSource(Source):
    def __init__(self) -> None:
        super().__init__()
        self._paints: tuple[paints.Paint, ...] = ()
        self._repaints = 0

    def prepare(self, obj: Object) -> None:
        if properties.settings_of(obj).model:
            current_context().view_layer.update()
        self._copy(obj)

    def _copy(self, obj: Object) -> None:
        retire(obj.pop(COPY, None), obj)
        obj[IN_COLOR] = True
        if model := properties.settings_of(obj).model:
            obj[COPY] = _copy_of(model)
        obj.update_tag(refresh={"OBJECT"})  # its evaluated copy still points at the old one

    def stamp(self, obj: Object, moment: Moment) -> Hashable:
        copy = obj.get(COPY)
        if not copy:
            return IN_COLOR in obj
        # At every frame, as Blender reports no edit to a material that only our copy uses.
        self._paints = tuple(paints.of(material, moment.start) for material in copy.materials)
        return copy.session_uid, self._paints, self._repaints

    def digest(self, obj: Object, moment: Moment) -> list[float]:
        return [number for part in self.read(obj, moment).arrays() for number in weighed(part)]

    def notice(self, obj: Object, changed: Mapping[int, Any]) -> bool:
        model = properties.settings_of(obj).model
        if model and not obj.library and _was_reshaped(model, changed):
            self._copy(obj)
            return True
        if any(uid in changed for paint in self._paints for uid in paints.images_in(paint)):
            self._repaints += 1
            return True
        copy = obj.get(COPY)
        return bool(copy) and any(material and material.session_uid in changed for material in copy.materials)

    def load(self, obj: Object, moment: Moment) -> ModelMesh:
        if properties.settings_of(obj).model and COPY not in obj:
            self._copy(obj)
        with datablocks.temporary():
            model = meshes.read_mesh(obj.get(COPY) or _suzanne(), moment.start)
        if IN_COLOR not in obj:
            return _flat(model)
        return _brightened(model) if COPY in obj else _by_height(model)


def _was_reshaped(model: Object, changed: Mapping[int, Any]) -> bool:
    """By an edit of a part's own mesh or curve. Moving and posing do not count, as keys do that too."""
    edited = {uid for uid, update in changed.items() if update.is_updated_geometry and update.id.id_type != "OBJECT"}
    parts = meshes.parts(model) if edited else ()
    return any(part.data and part.data.session_uid in edited and part.mode == "OBJECT" for part in parts)


def _copy_of(obj: Object) -> Mesh:
    """One mesh of triangles, with the materials and the attributes that colour them."""
    model = meshes.read(obj, current_context().view_layer.depsgraph)
    # Importers split a surface at its seams, which would then pass for creases.
    points, joined = np.unique(model.points.view("V12").ravel(), return_inverse=True)
    points, triangles = points.view(np.float32).reshape(-1, 3), joined[model.triangles]
    kept = np.cross(*(points[triangles[:, 1:]] - points[triangles[:, :1]]).swapaxes(0, 1)).any(axis=1)
    if not kept.any():
        is_bare = not any(part.type in ("MESH", *meshes.OUTLINED) for part in meshes.parts(obj))
        cause = f"surface: it is {obj.type.lower()}, and has no mesh among its children" if is_bare else "faces"
        raise HaloError(f"The model {obj.name!r} has no {cause}.")
    mesh: Any = bpy.data.meshes.new(f".{obj.name} Surface")
    count = int(kept.sum())
    for items, length in ((mesh.vertices, len(points)), (mesh.loops, 3 * count), (mesh.polygons, count)):
        items.add(length)
    mesh.vertices.foreach_set("co", (points - np.array(obj.matrix_world.translation, np.float32)).ravel())
    mesh.loops.foreach_set("vertex_index", triangles[kept].astype(np.int32).ravel())
    mesh.polygons.foreach_set("loop_start", np.arange(0, 3 * count, 3, dtype=np.int32))
    mesh.update(calc_edges=True)
    _copy_coats(model.coats, kept, mesh)
    return mesh


def _copy_coats(coats: tuple[meshes.Coat, ...], kept: Array, mesh: Any) -> None:
    materials = {material.session_uid: material for material in bpy.data.materials}
    uids = list(dict.fromkeys(uid for coat in coats for uid in coat.materials))
    for uid in uids:
        mesh.materials.append(materials[uid] if uid else None)
    slots = (np.resize(np.take([*map(uids.index, coat.materials)], coat.slots), coat.length) for coat in coats)
    mesh.polygons.foreach_set("material_index", np.concatenate([*slots], dtype=np.int32)[kept])
    for name in sorted({name for coat in coats for name in coat.attributes}):
        runs = (np.resize(coat.attributes.get(name, np.float32(1)), (coat.length, 3, 3)) for coat in coats)
        attribute = mesh.attributes.get(name) or mesh.attributes.new(name, "FLOAT_VECTOR", "CORNER")
        if attribute.domain == "CORNER":  # unless it is one that every mesh has
            attribute.data.foreach_set("vector", np.concatenate([*runs])[kept].ravel())


def _suzanne() -> Mesh:
    mesh, editable = bpy.data.meshes.new("Suzanne"), bmesh.new()
    bmesh.ops.create_monkey(editable)
    editable.to_mesh(mesh)
    editable.free()
    return mesh


def _brightened(model: meshes.Model) -> ModelMesh:
    """Its brightest colours at full strength, and the darker ones lifted, each in its own hue. Black becomes white."""
    corners = model.points[model.triangles]
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1).cumsum()
    sample = np.searchsorted(areas, np.linspace(0, areas[-1], 2048, endpoint=False))
    weights = np.random.default_rng(0).dirichlet((1, 1, 1), len(sample))
    level = float(np.quantile(model.colors(sample, weights).max(axis=1), 0.98))

    def colors(triangles: Array, weights: Array) -> Array:
        if level < DARKEST / 2:
            return np.ones((len(triangles), 3), np.float32)
        found = model.colors(triangles, weights)
        value = found.max(axis=1, keepdims=True)
        found *= np.sqrt(np.minimum(value / level, 1)) / np.maximum(value, 1e-9)
        return found + np.maximum(DARKEST - found.max(axis=1, keepdims=True), 0)

    return ModelMesh(model.points, model.triangles, colors)


def _by_height(model: meshes.Model) -> ModelMesh:
    heights = model.points[model.triangles, 2]
    stops = np.linspace(heights.min(), heights.max(), len(SUZANNE_COLORS))
    channels = np.transpose([working_space.to_scene(from_hex(color) or (1, 1, 1)) for color in SUZANNE_COLORS])

    def colors(triangles: Array, weights: Array) -> Array:
        at = (heights[triangles] * weights).sum(axis=1)
        return np.stack([np.interp(at, stops, channel) for channel in channels], axis=1, dtype=np.float32)

    return ModelMesh(model.points, model.triangles, colors)


def _flat(model: meshes.Model) -> ModelMesh:
    """Each material's plain colour at full strength, or white."""
    (coat,) = model.coats
    plain = (paints.WHITE if isinstance(paint, paints.Attribute | paints.Step) else paint for paint in coat.paints)
    table = np.array([np.divide(color, max(color)) if max(color) > 0.02 else paints.WHITE for color in plain], "f4")
    return ModelMesh(model.points, model.triangles, lambda triangles, _: table[coat.slots[triangles]])

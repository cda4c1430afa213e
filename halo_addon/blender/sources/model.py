"""A copy of the mesh that a model firework forms, so that animating or deleting the original changes no frame."""

from collections.abc import Hashable, Mapping
from typing import Any

from bpy.types import Mesh, Object

import bpy  # isort: skip
import bmesh
import numpy as np

from ...core.errors import HaloError
from ...kernels.fireworks.model import ModelMesh
from ...timeline.moment import Moment
from .. import animation, datablocks, properties
from ..attributes import triangles_of
from ..context import current_context
from ..datablocks import discard, retire
from .source import Source, weighed

COPY = "halo_fx_surface"


class ModelSource(Source):
    def prepare(self, obj: Object) -> None:
        if properties.settings_of(obj).model:
            current_context().view_layer.update()
        self._copy(obj)

    def _copy(self, obj: Object) -> None:
        retire(obj.pop(COPY, None), obj)
        if model := properties.settings_of(obj).model:
            obj[COPY] = _copy_of(model)
        obj.update_tag(refresh={"OBJECT"})  # its evaluated copy still points at the old one

    def stamp(self, obj: Object, moment: Moment) -> Hashable:
        copy = obj.get(COPY)
        return (copy.session_uid, _colors(copy, moment.start)) if copy else 0

    def digest(self, obj: Object, moment: Moment) -> list[float]:
        return [number for part in self.read(obj, moment) for number in weighed(part)]

    def notice(self, obj: Object, changed: Mapping[int, Any]) -> bool:
        model = properties.settings_of(obj).model
        update = changed.get(model.data.session_uid) if model and model.data and model.mode == "OBJECT" else None
        if update and update.is_updated_geometry and not obj.library:
            self._copy(obj)
            return True
        copy = obj.get(COPY)
        return bool(copy) and any(material and material.session_uid in changed for material in copy.materials)

    def load(self, obj: Object, moment: Moment) -> ModelMesh:
        if properties.settings_of(obj).model and COPY not in obj:
            self._copy(obj)
        with datablocks.temporary():
            mesh = obj.get(COPY) or _suzanne()
            slots = np.zeros(len(mesh.loop_triangles), np.int32)
            mesh.loop_triangles.foreach_get("material_index", slots)
            colors = np.array(_colors(mesh, moment.start), np.float32)
            return ModelMesh(*triangles_of(mesh), colors[slots.clip(0, len(colors) - 1)])


def _copy_of(model: Object) -> Any:
    if model.type not in ("MESH", "CURVE", "FONT", "SURFACE", "META"):
        raise HaloError(f"The model {model.name!r} has no surface: it is {model.type.lower()}, not a mesh.")
    depsgraph = current_context().view_layer.depsgraph
    evaluated = model.evaluated_get(depsgraph) if depsgraph else model
    mesh: Any = bpy.data.meshes.new_from_object(evaluated)
    mesh.name = f".{model.name} Surface"
    mesh.transform(evaluated.matrix_world.to_3x3().to_4x4())
    areas = np.zeros(len(mesh.polygons), np.float32)
    mesh.polygons.foreach_get("area", areas)
    if not areas.sum() > 0:
        discard(mesh)
        raise HaloError(f"The model {model.name!r} has no faces.")
    return mesh


def _suzanne() -> Any:
    mesh, editable = bpy.data.meshes.new("Suzanne"), bmesh.new()
    bmesh.ops.create_monkey(editable)
    editable.to_mesh(mesh)
    editable.free()
    return mesh


def _colors(mesh: Mesh, frame: float) -> tuple[tuple[float, ...], ...]:
    return tuple(_color_of(material, frame) for material in mesh.materials or [None])


def _color_of(material: Any, frame: float) -> tuple[float, ...]:
    """The base colour, at full brightness. One that is animated is taken at the frame."""
    if material is None:
        return 1, 1, 1
    nodes = material.node_tree.nodes if material.node_tree else ()
    base = next((node.inputs["Base Color"] for node in nodes if node.type == "BSDF_PRINCIPLED"), None)
    owner, name = (base, "default_value") if base else (material, "diffuse_color")
    try:
        tracks = [animation.track(owner.id_data, owner.path_from_id(name), index) for index in range(3)]
    except animation.Unfollowable as reason:
        raise HaloError(f"The colour of {material.name!r} must be known at the burst, but {reason}.") from None
    color = [track.at(frame) if track else now for track, now in zip(tracks, getattr(owner, name), strict=False)]
    return tuple(part / max(color) for part in color) if max(color) > 0.02 else (1, 1, 1)

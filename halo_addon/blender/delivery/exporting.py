"""Exports effects to USD and Alembic, with Blender's own exporters."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Scene

from ...core.errors import HaloError, blender_says
from ...core.files import refuse_existing, replacing, scratch_folder
from .. import compat, datablocks, runtime
from ..context import current_context
from ..nodes import modifiers
from ..nodes.graph import Graph, new_tree
from ..particles import extras
from ..particles.live import LiveParticles
from . import size, usd, usd_text

TEXT = ".usda"
USD, ALEMBIC = (".usdc", ".usd", TEXT), ".abc"
AS_TEXT = 2  # times the size
BINARY_PIECES = 3  # times the usual size, as each costs a save of the whole
_MARK = "halo_fx_export"


class Exporting:
    def __init__(self, objects: Sequence[Any], scene: Any, path: Path, overwrite: bool = False) -> None:
        """Plans the export. `notes` say what the file will lack."""
        self._scene, self._path, self._overwrite = scene, path, overwrite
        self._is_alembic, options = path.suffix.lower() == ALEMBIC, bpy.app.build_options
        if not (self._is_alembic or path.suffix.lower() in USD):
            raise HaloError(f"An export must end in {', '.join(USD)} or {ALEMBIC}, not {path.name!r}.")
        if not getattr(options, "alembic" if self._is_alembic else "usd"):
            raise HaloError(f"This Blender was built without {'Alembic' if self._is_alembic else 'USD'}.")
        refuse_existing(path, overwrite)
        current_context().view_layer.update()
        lives = [runtime.live_of(obj) for obj in objects]
        self._lives = [live for live in lives if isinstance(live, LiveParticles)]
        self.notes = [
            f"{live.obj.name} is left out: a ripple is a shader, which the file cannot carry"
            for live in lives
            if live not in self._lives
        ]
        if not self._lives:
            raise HaloError(f"There is nothing to export. {' '.join(f'{note}.' for note in self.notes)}".strip())
        for live in self._lives:
            if (
                live.obj.name not in current_context().view_layer.objects
                or live.obj.hide_render
                or live.obj.hide_viewport
            ):
                raise HaloError(f"{live.obj.name!r} is disabled or not in this scene, so Blender would not export it.")
        self._as_vertices = self._is_alembic or not compat.EXPORTS_USD_POINTS
        if self._as_vertices and any(live.obj.type == "POINTCLOUD" for live in self._lives):
            lacks = "sizes or colours" if self._is_alembic else "widths"
            self.notes.append(f"This Blender writes points to {path.suffix} as a mesh's vertices, with no {lacks}")
        if any(live.obj.type == "MESH" for live in self._lives):
            self.notes.append("Quads keep their colours, but not the material that makes them round sparks or a ring")
            self.notes += ["Alembic clips those colours to white"] * self._is_alembic
        has_color = not self._is_alembic or any(live.obj.type == "MESH" for live in self._lives)
        self._extra = (*extras.NAMES, extras.STEADY) if has_color else ("velocity",)
        frames, self._is_text = range(scene.frame_start, scene.frame_end + 1), path.suffix.lower() == TEXT
        points = sum(len(live.whole_data(live.reader.now()).attributes["position"].data) for live in self._lives)
        each_frame = (1000 + (60 if has_color else 24) * points) * (AS_TEXT if self._is_text else 1)
        self.size, self.frames = each_frame * len(frames), len(frames)
        # Alembic streams to disk. USD is held in memory, so it is written a piece at a time.
        self._pieces = (
            [frames]
            if self._is_alembic
            else size.in_pieces(frames, each_frame // (1 if self._is_text else BINARY_PIECES))
        )
        self._can_edit = not self._is_alembic and usd.can_append()
        if not (self._is_alembic or self._can_edit):
            self._pieces = [frames]
            self.notes.append(
                "This Blender lacks USD's Python modules, so it writes no displayColor and holds the export in memory"
            )

    def steps(self) -> Iterator[int]:
        """Does the work, and yields the number of frames done in each step."""
        is_joined_as_text = self._is_text and len(self._pieces) > 1
        size.require_room(self._path.parent, self.size + size.PIECE * is_joined_as_text)
        with replacing(self._path, self._overwrite) as partial, scratch_folder(partial.parent) as folder:
            joiner = usd_text.Joiner(folder) if is_joined_as_text else None
            for number, frames in enumerate(self._pieces):
                if joiner or number:
                    on_layer = joiner.add if joiner else functools.partial(usd.append_to_file, partial)
                    self._write(folder / f"{number}.usdc", frames, on_layer)
                else:
                    self._write(partial, frames)
                yield len(frames)
            if joiner:
                joiner.write(partial)

    def _write(self, path: Path, frames: range, on_layer: Callable[[Any, int], None] | None = None) -> None:
        """`on_layer` gets the USD layer and its first frame. The file is left empty, so nothing is written twice."""

        def finish(layer: Any) -> None:
            usd.add_display_colors(layer)
            if on_layer:
                on_layer(layer, frames[0])
                layer.Clear()

        editing = usd.editing(finish) if self._can_edit else nullcontext()
        with editing, self._staged(frames), runtime.delivering(self._lives, attributes=self._extra):
            operators: Any = bpy.ops.wm
            try:
                if self._is_alembic:
                    operators.alembic_export(
                        filepath=str(path),
                        start=frames[0],
                        end=frames[-1],
                        selected=True,
                        vcolors=True,
                        normals=False,
                        orcos=False,
                        export_custom_properties=False,
                        as_background_job=False,
                    )
                else:
                    operators.usd_export(
                        filepath=str(path),
                        export_animation=True,
                        selected_objects_only=True,
                        export_materials=False,
                        export_normals=False,
                        export_custom_properties=False,
                        convert_world_material=False,
                    )
            except RuntimeError as error:
                raise HaloError(f"{self._path}: {blender_says(error)}") from None
        if not (self._is_alembic or usd.is_whole(path)):
            raise HaloError(f"{self._path}: Blender could not write the whole export. Is the disk full?")

    @contextmanager
    def _staged(self, frames: range) -> Iterator[None]:
        """The exporters take the selection and the scene's frames. Put both back afterwards."""
        scene, layer = self._scene, current_context().view_layer
        with ExitStack() as undo:
            ours = [self._exported(live.obj, undo) for live in self._lives]
            layer.update()
            undo.callback(_set_frames, scene, scene.frame_start, scene.frame_end)
            _set_frames(scene, frames[0], frames[-1])
            for obj in {*layer.objects.selected, *ours}:
                undo.callback(obj.select_set, obj.select_get())
                if obj in ours:
                    undo.callback(obj.hide_set, obj.hide_get())
                    undo.callback(setattr, obj, "hide_select", obj.hide_select)
                    obj.hide_select = False
                    obj.hide_set(False)
                obj.select_set(obj in ours)
            yield

    def _exported(self, obj: Object, undo: ExitStack) -> Any:
        """The object itself, or for a while a mesh that stands in for it where the exporter needs one."""
        if not (self._as_vertices if obj.type == "POINTCLOUD" else self._is_alembic):
            return obj
        mesh = bpy.data.meshes.new(f"{obj.name} Mesh")
        stand_in: Any = bpy.data.objects.new(mesh.name, mesh)
        modifier = modifiers.attach(stand_in, _MARK, _build_adapter)
        undo.callback(datablocks.discard, modifier.node_group)
        undo.callback(bpy.data.batch_remove, [stand_in, mesh])
        modifiers.update(modifier, {"Socket_1": obj})
        stand_in.constraints.new("COPY_TRANSFORMS").target = obj
        self._scene.collection.objects.link(stand_in)
        return stand_in


def _set_frames(scene: Scene, first: int, last: int) -> None:
    scene.frame_start = first
    scene.frame_end = last


def _build_adapter() -> Any:
    """Turns points into vertices, and moves the colours of quads to their corners, where Alembic looks for them."""
    graph = Graph(new_tree("Halo FX Export", "Geometry"))
    given, output = graph.interface({"Geometry": "Geometry", "Effect": "Object"}, {"Geometry": "Geometry"})
    color = graph.node("GeometryNodeInputNamedAttribute", {"Name": "color"}, data_type="FLOAT_COLOR")[0]
    inputs = {
        "Geometry": graph.node("GeometryNodeObjectInfo", {0: given["Effect"]})["Geometry"],
        "Name": "color",
        "Value": color,
    }
    cornered = graph.node("GeometryNodeStoreNamedAttribute", inputs, data_type="BYTE_COLOR", domain="CORNER")[0]
    parts = graph.node("GeometryNodeSeparateComponents", {0: cornered})
    vertices = graph.node("GeometryNodePointsToVertices", {0: parts["Point Cloud"]})[0]
    has_mesh = graph.node("GeometryNodeAttributeDomainSize", {0: parts["Mesh"]})["Point Count"]
    graph.feed(output.inputs[0], graph.either(has_mesh, parts["Mesh"], vertices))
    return graph.tree

"""Bakes an effect with Blender's Bake node.

Blender holds all of a bake in memory and cannot be stopped part-way, so it is given a few frames at a time.
Their files are gathered in a new folder, and the effect changes only once all of them are there.
"""

import json
import math
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from ...kernels.moment import Moment
from ...model.errors import HaloError, blender_says
from .. import runtime
from ..authoring import keys
from ..drawing import data_images
from ..nodes import gate, modifiers
from ..nodes.graph import Graph, new_tree
from . import bake_modifier, bake_record, baked, size, uniform_curves
from .frame_store import FrameStore

MAX_PACKED = 8_000_000_000
MARGIN = 1  # frames on either side, for motion blur


class Baking:
    def __init__(self, obj: Any, scene: Any, folder: Path | None = None) -> None:
        """Plans the bake. With no folder it is packed into the .blend."""
        self._live, self._scene, self._folder = runtime.live_of(obj), scene, folder
        if obj.library or obj.override_library:
            raise HaloError(f"{obj.name!r} is linked from another file. Bake it there.")
        if not obj.evaluated_get(runtime.context().evaluated_depsgraph_get()).is_evaluated:
            raise HaloError(
                f"{obj.name!r} is disabled in the viewport or not in this scene, so Blender cannot bake it."
            )
        if self._live.error:
            raise HaloError(f"{obj.name}: {self._live.error}")
        shot, moment = keys.scene_frames(scene), self._live.now()
        self._span = self._frames = range(math.floor(shot[0]) - MARGIN, math.ceil(shot[-1]) + MARGIN + 1)
        if lifespan := self._live.frames_alive(moment):  # from an empty frame to an empty frame
            first, last = (
                min(max(frame, self._span[0]), self._span[-1])
                for frame in (math.floor(lifespan[0]) - 1, math.ceil(lifespan[1]) + 1)
            )
            self._frames = range(first, last + 1)
        once, each_frame = 0, 100
        if self._live.body.is_drawn:
            if scene.render.frame_map_old != scene.render.frame_map_new:
                raise HaloError("Blender's Bake node does not follow time stretching. Turn it off while you bake.")
            once, each_frame = size.of_data(self._live.whole_data(moment))
        self._pieces = size.in_pieces(self._frames, each_frame)
        self.size, self.frames = once * len(self._pieces) + each_frame * len(self._frames), len(self._frames)
        if folder is None and self.size > MAX_PACKED:
            needed, most = size.in_words(self.size), size.in_words(MAX_PACKED)
            raise HaloError(f"The bake would be about {needed}; at most {most} can be packed. Bake to a folder.")
        self._moments: dict[float, Moment] = {}
        needs_store = self._live.body.is_drawn and folder is None and not baked.READS_PACKED_BAKES
        self._store = FrameStore(self._frames) if needs_store else None

    def steps(self) -> Iterator[int]:
        """Does the work, and yields the number of frames done in each step. Closing it early changes nothing."""
        live, parent = self._live, self._folder or Path(tempfile.gettempdir())
        size.require_room(parent, self.size)
        home, is_done = parent / f"{bpy.path.clean_name(live.obj.name)}-{os.urandom(4).hex()}", False
        try:
            for piece in self._pieces:
                with runtime.delivering([live], self._note):
                    self._bake_piece(piece, home) if live.body.is_drawn and not self._store else self._visit(piece)
                if live.failure:
                    raise HaloError(f"{live.obj.name}: {live.failure}")
                yield len(piece)
            self._install(home)
            is_done = True
        except OSError as error:
            raise HaloError(f"{home}: {error.strerror or error}.") from None
        finally:
            if not (is_done and self._folder):
                shutil.rmtree(home, ignore_errors=True)
            runtime.redraw(live)

    def _note(self, _: Any, moment: Moment) -> None:
        if moment.frame in self._frames:
            self._moments[moment.frame] = moment

    def _visit(self, frames: range) -> None:
        with keys.visiting(self._scene, still=False) as visit:
            visit(frames[0] - 1)
            for frame in frames:
                visit(frame)
                if self._store and self._live.is_alive(self._moments[frame]):
                    self._store.add(frame, self._live.obj.data)

    def _bake_piece(self, frames: range, home: Path) -> None:
        obj, graph = self._live.obj, Graph(new_tree("Halo FX Baking", "Geometry"))
        given, output = graph.interface({"Geometry": "Geometry"}, {"Geometry": "Geometry"})
        bake, frame = bake_modifier.bake_node(graph), graph.node("GeometryNodeInputSceneTime")["Frame"]
        graph.feed(bake.node.inputs[0], given[0])
        graph.feed(bake.node.inputs[1], bake_modifier.frame_check(graph, frame))
        graph.feed(output.inputs[0], bake[0])
        modifier = obj.modifiers.new("Halo FX Baking", "NODES")
        try:
            modifier.node_group = graph.tree
            _after_gate(obj, modifier)
            _point(modifier, home / "piece", frames)
            _call(bpy.ops.object.geometry_node_bake_single, obj, modifier)
        finally:
            obj.modifiers.remove(modifier)
            bpy.data.node_groups.remove(graph.tree)
        _check_whole(home / "piece", len(frames))
        for folder in list((home / "piece").iterdir()):
            for path in list(folder.iterdir()) if (home / folder.name).exists() else [folder]:
                path.rename(home / path.relative_to(home / "piece"))
        shutil.rmtree(home / "piece")

    def _install(self, home: Path) -> None:
        live, obj = self._live, self._live.obj
        with runtime.paused():
            old = modifiers.find(obj, bake_modifier.MARK)
            if self._store:
                live.whole_data(self._moments[self._frames[0]])
            modifier = (
                self._store.install(obj) if self._store else modifiers.add_group(obj, bake_modifier.shared_group())
            )
            try:
                self._set_up(modifier, home)
            except BaseException:
                baked.remove_modifier(modifier)
                raise
            if old:
                baked.remove_modifier(old)
            modifier.name = "Halo FX Bake"
            uniforms = [live.look.uniforms(self._moments[frame]) for frame in self._frames]
            uniform_curves.remove(obj)
            uniform_curves.write(obj, self._frames, uniforms)
            bake_record.write(live.bake_inputs(self._scene, live.now()), self._span, self._moments, uniforms[0])
            data_images.pack_all()
            live.show(gate.State.BAKED)

    def _set_up(self, modifier: Any, home: Path) -> None:
        obj, body = self._live.obj, self._live.body
        _after_gate(obj, modifier)
        inputs = {
            bake_modifier.FIRST: float(self._span[0]),
            bake_modifier.LAST: float(self._span[-1]),
            bake_modifier.HAS_GEOMETRY: body.is_drawn,
            bake_modifier.STATE: int(body.shown),
        }
        modifiers.update(modifier, inputs)
        if self._store or not body.is_drawn:
            return
        ends = {bake_modifier.STORED_FIRST: float(self._frames[0]), bake_modifier.STORED_LAST: float(self._frames[-1])}
        modifiers.update(modifier, ends)
        _point(modifier, home, self._frames)
        if self._folder is None:
            _call(bpy.ops.object.geometry_node_bake_pack_single, obj, modifier)
            modifier.bakes[0].bake_target, modifier.bakes[0].directory = "PACKED", ""
        elif bpy.data.filepath and home.is_relative_to(Path(bpy.data.filepath).parent):
            modifier.bakes[0].directory = bpy.path.relpath(str(home))


def _after_gate(obj: Any, modifier: Any) -> None:
    """The user's own modifiers come later, and so stay live."""
    order = obj.modifiers[:]
    obj.modifiers.move(order.index(modifier), order.index(gate.attach(obj)) + 1)


def _point(modifier: Any, folder: Path, frames: range) -> None:
    bake, modifier.bake_directory = modifier.bakes[0], "//"  # unused, but Blender remarks on an empty one
    bake.bake_mode, bake.bake_target, bake.use_custom_path, bake.directory = "ANIMATION", "DISK", True, str(folder)
    bake.use_custom_simulation_frame_range, bake.frame_start, bake.frame_end = True, frames[0], frames[-1]


def _call(operator: Any, obj: Any, modifier: Any) -> None:
    context = runtime.context()
    context.view_layer.update()
    with context.temp_override(object=obj, active_object=obj):
        try:
            result = operator(
                session_uid=obj.session_uid, modifier_name=modifier.name, bake_id=modifier.bakes[0].bake_id
            )
        except RuntimeError as error:
            result = blender_says(error)
    if result != {"FINISHED"}:
        raise HaloError(f"Blender could not bake {obj.name!r}: {result}")


def _check_whole(folder: Path, frames: int) -> None:
    """Blender says nothing when the disk fills up."""

    def check(entry: dict[str, Any]) -> None:
        if "start" in entry and sizes[entry["name"]] < entry["start"] + entry["size"]:
            raise ValueError

    try:
        sizes = {blob.name: blob.stat().st_size for blob in folder.glob("blobs/*")}
        if len([json.loads(file.read_bytes(), object_hook=check) for file in folder.glob("meta/*.json")]) != frames:
            raise ValueError
    except (ValueError, KeyError):
        raise HaloError(f"{folder.parent}: Blender could not write the whole bake. Is the disk full?") from None

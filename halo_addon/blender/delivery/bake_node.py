"""Records geometry with Blender's Bake node.

Blender holds all of a bake in memory and cannot be stopped part-way, so it is given a few frames at a time.
Their files are gathered in a new folder.
"""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
from bpy.types import NodesModifier, Object

from ...core.errors import HaloError, blender_says
from ..context import current_context
from ..nodes import modifiers
from ..nodes.graph import Graph, new_tree
from . import bake_modifier


def record(obj: Object, frames: range, home: Path) -> None:
    graph = Graph(new_tree("Halo FX Baking", "Geometry"))
    given, output = graph.interface({"Geometry": "Geometry"}, {"Geometry": "Geometry"})
    bake, frame = bake_modifier.bake_node(graph), graph.node("GeometryNodeInputSceneTime")["Frame"]
    graph.feed(bake.node.inputs[0], given[0])
    graph.feed(bake.node.inputs[1], bake_modifier.frame_check(graph, frame))
    graph.feed(output.inputs[0], bake[0])
    modifier = bake_modifier.add(obj, graph.tree)
    try:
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


def load(modifier: NodesModifier, frames: range, home: Path, pack: bool) -> None:
    """Have the modifier play what was recorded."""
    obj: Any = modifier.id_data
    ends = {bake_modifier.STORED_FIRST: float(frames[0]), bake_modifier.STORED_LAST: float(frames[-1])}
    modifiers.update(modifier, ends)
    _point(modifier, home, frames)
    if pack:
        (home / "blobs").mkdir(exist_ok=True)  # frames with no points have none, and Blender insists on the folder
        _call(bpy.ops.object.geometry_node_bake_pack_single, obj, modifier)
        modifier.bakes[0].bake_target, modifier.bakes[0].directory = "PACKED", ""
    elif bpy.data.filepath and home.is_relative_to(Path(bpy.data.filepath).parent):
        modifier.bakes[0].directory = bpy.path.relpath(str(home))


def _point(modifier: NodesModifier, folder: Path, frames: range) -> None:
    bake, modifier.bake_directory = modifier.bakes[0], "//"  # unused, but Blender remarks on an empty one
    bake.bake_mode, bake.bake_target, bake.use_custom_path, bake.directory = "ANIMATION", "DISK", True, str(folder)
    bake.use_custom_simulation_frame_range, bake.frame_start, bake.frame_end = True, frames[0], frames[-1]


def _call(operator: Callable[..., object], obj: Object, modifier: NodesModifier) -> None:
    current_context().view_layer.update()
    with current_context().temp_override(object=obj, active_object=obj):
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

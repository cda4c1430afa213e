"""Packs a bake as ordinary geometry, for the Blenders that cannot read their own packed bakes back.

One object in no scene holds a whole frame. The vertices of another hold what changes, one frame after another.
A frame may have fewer points than the whole: they are then its first ones.
"""

from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object, PointCloud

from ...arrays import Array
from ...kernels.canvas import WIDTHS
from ..attributes import read_attribute, write_attribute
from ..nodes import modifiers
from ..nodes.graph import Graph, Outputs, Wire
from ..particles.canvas import TYPES
from . import bake_modifier

START, COUNT = "halo_fx_start", "halo_fx_count"  # on the first vertices, one for each frame: where its rows are


class FrameStore:
    def __init__(self, frames: range) -> None:
        self._frames = frames
        self._shown: dict[int, dict[str, Array]] = {}  # frames share the arrays that they have alike

    def add(self, frame: int, data: Mesh | PointCloud) -> None:
        """Frames come in order, and only while there is something to see."""
        if frame not in self._frames or frame in self._shown:
            return
        before, now = next(reversed(self._shown.values()), {}), {}
        for attribute in data.attributes:
            name = attribute.name
            if attribute.domain == "POINT" and attribute.data_type == TYPES[WIDTHS.get(name, 1)]:
                values = read_attribute(attribute)
                now[name] = before[name] if name in before and np.array_equal(values, before[name]) else values
        self._shown[frame] = now

    def install(self, obj: Object) -> Any:
        """A new modifier that plays the frames. The object's data must have all the points that any of them has."""
        frames = list(self._shown.values())
        fullest = max(frames, key=lambda frame: len(frame["position"]), default={})
        changing = [name for name, whole in fullest.items() if not all(_starts(whole, each[name]) for each in frames)]
        modifier = bake_modifier.add(obj, bake_modifier.new_group(partial(_play, changing)))
        if frames:
            counts = np.array([len(frame["position"]) for frame in frames], np.int32)
            mesh: Any = bpy.data.meshes.new(f".{obj.name} Frames")
            mesh.vertices.add(int(counts.sum()))
            for name in changing:
                write_attribute(mesh, name, np.concatenate([frame[name] for frame in frames]))
            for name, numbers in ((START, np.cumsum(counts, dtype=np.int32) - counts), (COUNT, counts)):
                padded = np.pad(numbers, (0, len(mesh.vertices) - len(counts)))
                mesh.attributes.new(name, "INT", "POINT").data.foreach_set("value", padded)
            data: Any = obj.data
            base = data.copy()
            for name, values in fullest.items():
                spare = len(base.attributes["position"].data) - len(values)
                write_attribute(base, name, np.pad(values, [(0, spare)] + [(0, 0)] * (values.ndim - 1)))
            inputs = {
                bake_modifier.BASE: bpy.data.objects.new(f".{obj.name} Base", base),
                bake_modifier.FRAMES: bpy.data.objects.new(mesh.name, mesh),
                bake_modifier.STORED_FIRST: float(min(self._shown)),
                bake_modifier.STORED_LAST: float(max(self._shown)),
            }
            modifiers.update(modifier, inputs)
        return modifier


def _starts(whole: Array, part: Array) -> bool:
    return part is whole or np.array_equal(whole[: len(part)], part)


def _play(names: list[str], graph: Graph, given: Outputs, frame: Wire) -> tuple[Wire, Wire]:
    geometry, frames = (
        graph.node("GeometryNodeObjectInfo", {0: given[name]})["Geometry"] for name in ("Base", "Frames")
    )
    first, last = given["Stored First"], given["Stored Last"]
    gone = frame - first
    rows = graph.math("FLOOR", gone), graph.math("CEIL", gone)
    index = graph.node("GeometryNodeInputIndex")[0]

    def of_rows(name: str) -> list[Wire]:
        stored = graph.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type="INT")[0]
        inputs = ({0: frames, "Value": stored, "Index": row} for row in rows)
        return [graph.node("GeometryNodeSampleIndex", each, data_type="INT")[0] for each in inputs]

    counts = of_rows(COUNT)
    spare = graph.math("GREATER_THAN", index, counts[0] - 0.5)
    geometry = graph.node("GeometryNodeDeleteGeometry", {0: geometry, "Selection": spare})[0]
    share = (gone - rows[0]) * graph.math("LESS_THAN", index, counts[1])
    # In whole numbers, as a float cannot count so many points.
    indices = [graph.node("FunctionNodeIntegerMath", {0: start, 1: index})[0] for start in of_rows(START)]
    for name in names:
        kind = TYPES[WIDTHS.get(name, 1)]
        stored = graph.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)[0]
        before, after = (
            graph.node("GeometryNodeSampleIndex", {0: frames, "Value": stored, "Index": at}, data_type=kind)[0]
            for at in indices
        )
        inputs = {0: geometry, "Name": name, "Value": before + (after - before) * share}
        geometry = graph.node("GeometryNodeStoreNamedAttribute", inputs, data_type=kind)[0]
    is_empty = graph.math("LESS_THAN", frame, first) + graph.math("GREATER_THAN", frame, last)
    return graph.node("GeometryNodeSwitch", {"Switch": is_empty, "False": geometry})[0], graph.node(
        "FunctionNodeInputBool"
    )[0]

"""Packs a bake as ordinary geometry, for the Blenders that cannot read their own packed bakes back.

One object in no scene holds a whole frame. The vertices of another hold what changes, one frame after another.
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


class FrameStore:
    def __init__(self, frames: range) -> None:
        self._frames = frames
        self._shown: list[int] = []
        self._first: dict[str, Array] = {}
        self._changing: dict[str, Array] = {}  # with a row for each frame

    def add(self, frame: int, data: Mesh | PointCloud) -> None:
        """Frames come in order, and only while there is something to see."""
        if frame not in self._frames or frame in self._shown[-1:]:
            return
        self._shown.append(frame)
        for attribute in data.attributes:
            name = attribute.name
            if attribute.domain == "POINT" and attribute.data_type == TYPES[WIDTHS.get(name, 1)]:
                values = read_attribute(attribute)
                first = self._first.setdefault(name, values)
                if name not in self._changing and not np.array_equal(values, first):
                    self._changing[name] = np.repeat(first[None], len(self._frames), axis=0)
                if name in self._changing:
                    self._changing[name][len(self._shown) - 1] = values

    def install(self, obj: Object) -> Any:
        """A new modifier that plays the frames. The object's data must be that of one of them."""
        group = bake_modifier.new_group(partial(_play, list(self._changing)))
        modifier = bake_modifier.add(obj, group)
        if self._shown:
            mesh: Any = bpy.data.meshes.new(f".{obj.name} Frames")
            mesh.vertices.add(len(self._shown) * len(self._first["position"]))
            for name, rows in self._changing.items():
                write_attribute(mesh, name, rows[: len(self._shown)].reshape(-1, *rows.shape[2:]))
            data: Any = obj.data
            base = data.copy()
            for name, values in self._first.items():
                write_attribute(base, name, values)
            inputs = {
                bake_modifier.BASE: bpy.data.objects.new(f".{obj.name} Base", base),
                bake_modifier.FRAMES: bpy.data.objects.new(mesh.name, mesh),
                bake_modifier.STORED_FIRST: float(self._shown[0]),
                bake_modifier.STORED_LAST: float(self._shown[-1]),
            }
            modifiers.update(modifier, inputs)
        return modifier


def _play(names: list[str], graph: Graph, given: Outputs, frame: Wire) -> tuple[Wire, Wire]:
    geometry, frames = (
        graph.node("GeometryNodeObjectInfo", {0: given[name]})["Geometry"] for name in ("Base", "Frames")
    )
    first, last = given["Stored First"], given["Stored Last"]
    count = sum(
        graph.node("GeometryNodeAttributeDomainSize", {0: geometry}, component=kind)["Point Count"]
        for kind in ("MESH", "POINTCLOUD")
    )
    gone = frame - first
    rows = graph.math("FLOOR", gone), graph.math("CEIL", gone)
    index = graph.node("GeometryNodeInputIndex")[0]
    # In whole numbers, as a float cannot count so many points.
    indices = [
        graph.node("FunctionNodeIntegerMath", {0: row, 1: count, 2: index}, operation="MULTIPLY_ADD")[0] for row in rows
    ]
    for name in names:
        kind = TYPES[WIDTHS.get(name, 1)]
        stored = graph.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)[0]
        before, after = (
            graph.node("GeometryNodeSampleIndex", {0: frames, "Value": stored, "Index": at}, data_type=kind)[0]
            for at in indices
        )
        inputs = {0: geometry, "Name": name, "Value": before + (after - before) * (gone - rows[0])}
        geometry = graph.node("GeometryNodeStoreNamedAttribute", inputs, data_type=kind)[0]
    is_empty = graph.math("LESS_THAN", frame, first) + graph.math("GREATER_THAN", frame, last)
    return graph.node("GeometryNodeSwitch", {"Switch": is_empty, "False": geometry})[0], graph.node(
        "FunctionNodeInputBool"
    )[0]

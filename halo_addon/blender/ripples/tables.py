"""The image that holds a ripple's table of hits, and the nodes that read it."""

from collections.abc import Sequence
from typing import Any

import bpy

from ...kernels.ripple import WIDTH, Table
from .. import runtime
from ..drawing import data_images
from ..nodes.graph import Graph, Wire, new_tree
from ..scratch import EDITION

TEXEL = "halo_fx_table"  # the name of the nodes that read the image
AFTER = "halo_fx_after"  # on a group: how many texels after the address it reads


class Reader:
    """Gives a texel's first three numbers and its fourth. Addresses are in rows, and may be a hair off."""

    def __init__(self) -> None:
        self._groups: dict[tuple[bool, int], Any] = {}

    def near(self, graph: Graph, address: Wire, after: int = 0) -> tuple[Wire, Wire]:
        """Quicker, for the first rows."""
        return self._read(graph, address, False, after)

    def far(self, graph: Graph, address: Wire) -> tuple[Wire, Wire]:
        return self._read(graph, address, True, 0)

    def _read(self, graph: Graph, address: Wire, far: bool, after: int) -> tuple[Wire, Wire]:
        if (far, after) not in self._groups:
            self._groups[far, after] = _group(far, after)
        texel = graph.node("ShaderNodeGroup", {0: address}, node_tree=self._groups[far, after])
        return texel[0], texel[1]


def _group(far: bool, after: int) -> Any:
    graph = Graph(new_tree(".Halo FX Table", "Shader"))
    graph.tree[AFTER] = after
    # Read as a number, a vector is its mean. A colour would be weighed, by figures that need not add up to 1.
    given, output = graph.interface({"Address": "Float"}, {"First Three": "Vector", "Fourth": "Float"})
    uv = given[0]
    if far:  # a graphics card wraps a large coordinate less exactly than it takes its fraction
        step, half = (graph.node("ShaderNodeCombineXYZ", name=name, label=name)[0] for name in ("Step", "Half"))
        uv = graph.vector("FRACTION", graph.vector("MULTIPLY_ADD", uv, step, half))
    texel = graph.node("ShaderNodeTexImage", {0: uv}, interpolation="Closest", name=TEXEL)
    for number in (0, 1):
        graph.feed(output.inputs[number], texel[number])
    graph.arrange()
    return graph.tree


def set_constant(node: Any, numbers: Sequence[float]) -> None:
    for socket, number in zip(node.inputs, numbers, strict=True):
        if abs(socket.default_value - number) > 1e-7 * abs(number):
            socket.default_value = number


def image_in(groups: Sequence[Any]) -> Any | None:
    return next((group.nodes[TEXEL].image for group in groups if AFTER in group), None)


def fill(groups: Sequence[Any], image: Any, table: Table) -> None:
    """Have the readers among the groups read this table, from the image that they had if it will do."""
    if not data_images.holds(image, table.stamp):
        if image and not image.packed_file and image.size[1] == len(table.texels) and not _cycles_keeps_images():
            data_images.write(image, table.texels, table.stamp)  # a new image has all dependencies worked out again
        else:
            image = data_images.new(".Halo FX Hits", table.texels, table.stamp)
    for group in groups:
        if AFTER in group and group.nodes[TEXEL].image != image:
            _point(group, image, len(table.texels))


def _point(group: Any, image: Any, rows: int) -> None:
    node, step = group.nodes[TEXEL], (1, 1 / rows, 0)
    half = [part * (group[AFTER] + 0.5) / WIDTH for part in step]
    node.image, group[EDITION] = image, image.session_uid  # or undo might take the group to be unchanged
    if "Step" in group.nodes:
        set_constant(group.nodes["Step"], step)
        set_constant(group.nodes["Half"], half)
    else:
        node.texture_mapping.scale, node.texture_mapping.translation = step, half


def _cycles_keeps_images() -> bool:
    """From one render to the next, or in a viewport, Cycles can miss that an image was rewritten."""
    if any(scene.render.use_persistent_data for scene in bpy.data.scenes):
        return True
    return any(
        area.type == "VIEW_3D" and area.spaces[0].shading.type == "RENDERED"
        for window in runtime.context().window_manager.windows
        if not window.scene.render.engine.startswith("BLENDER_")
        for area in window.screen.areas
    )

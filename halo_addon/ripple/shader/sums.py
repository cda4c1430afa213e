"""The nodes that add up the rings, or the waves, of one cell's hits."""

from collections.abc import Callable
from typing import Any

from bpy.types import NodeTree

from ...blender.nodes.graph import Graph, Outputs, Wire, new_tree
from .. import light
from ..table import BLOCK, WIDTH
from . import table_image
from .mesh_nodes import MeshNodes

_Hit = tuple[Wire, Wire | float, Wire]  # its distance, twice its shrink, and twice its age

_HIT_INPUTS = {"Place": "Vector", "Twice Now": "Float", "Twice Width": "Float"}
_RING_INPUTS = _HIT_INPUTS | {"Twice Fray + 1": "Float", "Flash": "Float"}
_WAVE_INPUTS = _HIT_INPUTS | {"Roughness": "Float", "Waves": "Float"}
_BLOCK_INPUTS = _RING_INPUTS | {
    "Light": "Vector",
    "Start": "Vector",
    "Row": "Vector",
    "Hits": "Float",
    "Number": "Float",
}


def of_blocks(
    graph: Graph, reader: table_image.Reader, inputs: dict[str, Wire], blocks: int, alike: bool, flashes: bool
) -> Wire:
    """A shader. Most cells have few hits, so the first block is summed one hit at a time, and the others in pairs."""

    def lit(inner: MeshNodes, given: Outputs, hit: _Hit) -> Wire:
        ring = light.ring(inner, *hit, given["Twice Fray + 1"], given["Twice Width"])
        return inner.math("MULTIPLY_ADD", light.flash(inner, *hit), given["Flash"], ring) if flashes else ring

    ring, later = _hit_group("Ring", _RING_INPUTS, reader, alike, lit), {}
    singly, in_pairs = (_block_group(reader, ring, together) for together in (1, 2))
    for number in reversed(range(blocks)):
        block = in_pairs if number else singly
        later = {"Later": graph.node("ShaderNodeGroup", inputs | later | {"Number": number}, node_tree=block)[0]}
    return later["Later"]


def of_waves(graph: Graph, reader: table_image.Reader, inputs: dict[str, Wire], blocks: int, alike: bool) -> Wire:
    """A height. Only a Mix Shader can skip nodes, so past a cell's last block this sums the blank hit."""

    def height(inner: MeshNodes, given: Outputs, hit: _Hit) -> Wire:
        return light.wave(inner, *hit, given["Roughness"], given["Twice Width"], given["Waves"])

    wave, shared = (
        _hit_group("Wave", _WAVE_INPUTS, reader, alike, height),
        {name: inputs[name] for name in _WAVE_INPUTS},
    )
    total: Any = 0.0
    for number in range(blocks):
        # With a trace of the total in it, Cycles cannot read a block before its turn, and so fill its stack.
        is_there = graph.math(
            "GREATER_THAN", inputs["Hits"], graph.math("MULTIPLY_ADD", total, 1e-9, number * BLOCK + 0.5)
        )
        three, fourth = reader.at(graph, inputs["Start"] + inputs["Row"] * (is_there * (number / WIDTH)))
        for hit in (*graph.split(three), fourth):
            total = graph.node("ShaderNodeGroup", shared | {"Hit": hit * is_there, "Total": total}, node_tree=wave)[0]
    return total


def _hit_group(
    name: str,
    inputs: dict[str, str],
    reader: table_image.Reader,
    alike: bool,
    shape: Callable[[MeshNodes, Outputs, _Hit], Wire],
) -> Any:
    """Adds to a total what `shape` makes of one hit."""
    graph = MeshNodes(new_tree(f".Halo FX {name}", "Shader"))
    given, output = graph.interface(inputs | {"Hit": "Float", "Total": "Float"}, {"Total": "Float"})
    math = graph.math
    place, birth = reader.after(graph, given["Hit"], 0)
    strength, twice_shrink = (1.0, 2.0) if alike else reader.after(graph, given["Hit"], 1)
    twice_age = math("MULTIPLY_ADD", birth, -2 * WIDTH, given["Twice Now"])
    distance = graph.vector("DISTANCE", given["Place"], place)
    ring = shape(graph, given, (distance, twice_shrink, twice_age))
    total = ring + given["Total"] if alike else math("MULTIPLY_ADD", ring, graph.as_number(strength), given["Total"])
    graph.feed(output.inputs[0], total)
    graph.arrange()
    return graph.tree


def _block_group(reader: table_image.Reader, ring: NodeTree, together: int) -> Any:
    """The light of a block of hits and of those after it. Cycles sums `together` at a time, until they run out."""
    graph = Graph(new_tree(".Halo FX Block", "Shader"))
    given, output = graph.interface(_BLOCK_INPUTS | {"Later": "Shader"}, {"Light": "Shader"})
    three, fourth = reader.at(graph, given["Start"] + given["Row"] * (given["Number"] / WIDTH))
    hits, later = (*graph.split(three), fourth), given["Later"]
    for first in reversed(range(0, BLOCK, together)):
        total: Any = 0.0
        for hit in hits[first : first + together]:
            inputs = {name: given[name] for name in _RING_INPUTS} | {"Hit": hit, "Total": total}
            total = graph.node("ShaderNodeGroup", inputs, node_tree=ring)[0]
        own = graph.node("ShaderNodeEmission", {0: given["Light"], 1: total})[0]
        # Either is 1 or more where there is a hit, and otherwise 0 or less.
        is_there = hits[first] if first else given["Hits"] - given["Number"] * BLOCK
        both = graph.node("ShaderNodeAddShader", {0: own, 1: later})[0]
        later = graph.node("ShaderNodeMixShader", {0: is_there, 2: both})[0]
    graph.feed(output.inputs[0], later)
    graph.arrange()
    return graph.tree

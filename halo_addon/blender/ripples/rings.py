"""The shader that looks up a pixel's hits in the table and sums their rings. kernels/ripple.py has the layout."""

from itertools import pairwise
from typing import Any, NamedTuple

from ...kernels.ripple import BLOCK, WIDTH, Table
from ...model.errors import HaloError
from ..graph import Graph, Wire, new_tree
from ..scratch import retire
from ..shading import NodeShading
from ..sources import images
from . import layers, rest, shield

BLOCKS, VARIANT, STAMP = "halo_fx_blocks", "halo_fx_variant", "halo_fx_stamp"
READER = "halo_fx_table"
MAX_BLOCKS = 10  # in one shader; layers.py draws the rest
MAX_LAYERS = 250  # well inside the transparent bounces that Cycles allows
# The ring's cross-section, from the front outward: (share of its width, brightness)
PROFILE = ((0.035, 0.0), (0.229, 0.686), (0.894, 0.768), (1.0, 0.0))

_BLOCK_INPUTS = {
    **dict.fromkeys(("Number", "Start", "Blocks", "Now", "Width", "Fray"), "Float"),
    **dict.fromkeys(("Light", "Place", "Step", "Half", "Next Half"), "Vector"),
}


class Variant(NamedTuple):
    shield: bool
    ball: bool
    layered: bool


def new_glow() -> Any:
    """A group that adds rings to a surface shader. `load` fills it."""
    graph = Graph(new_tree("Halo FX Ripple", "Shader"))
    graph.interface({"Surface": "Shader"}, {"Surface": "Shader"})
    return graph.tree


def _reader_of(glow: Any) -> Any | None:
    node = glow.nodes.get(READER)
    return node and node.node_tree


def table_of(glow: Any) -> Any | None:
    reader = _reader_of(glow)
    return reader and reader.nodes[READER].image


def parts_of(glow: Any) -> list[Any]:
    """The groups inside the glow, outermost first, and its table."""
    reader = _reader_of(glow)
    block = next((node.node_tree for node in glow.nodes if node.type == "GROUP" and node.node_tree != reader), None)
    return [block, reader, table_of(glow)] if block else []


def load(glow: Any, table: Table, look: str, scale: tuple[float, ...], ball: tuple[float, ...]) -> int:
    """Point the glow at a table, and return how many layers it needs. It compiles anew only if it must grow."""
    count = max(table.blocks - 1, 0) // MAX_BLOCKS
    if count > MAX_LAYERS:
        most = BLOCK * MAX_BLOCKS * MAX_LAYERS
        raise HaloError(f"Up to {BLOCK * table.blocks:,} rings cross one spot at once; the limit is {most:,}.")
    variant = Variant(look == "SHIELD", look == "SHIELD" and bool(ball[3]), count > 0)
    needed = min(max(table.blocks, 1), MAX_BLOCKS)
    if not needed <= glow.get(BLOCKS, 0) <= 4 * needed + 4 or glow.get(VARIANT) != repr(variant):
        glow[BLOCKS], glow[VARIANT] = min(needed + max(needed // 2, 2), MAX_BLOCKS), repr(variant)
        _build(glow, glow[BLOCKS], variant)

    old, stamp = table_of(glow), table.stamp
    if old is None or old.get(STAMP) != stamp or not (old.packed_file or old.is_dirty):
        # A new image, because Cycles can keep the old pixels of one that is rewritten. Saving packs it.
        image = images.new_data_image(".Halo FX Hits", table.texels, pack=False)
        image[STAMP] = stamp
        reader: Any = _reader_of(glow)
        reader.nodes[READER].image = image
        retire(old, reader)

    grid, step = table.grid, (1, 1 / len(table.texels), 0)
    constants = {
        "Scale": scale,
        "Cell Scale": [1 / size for size in grid.cell],
        "Cell Shift": [-low / size for low, size in zip(grid.low, grid.cell, strict=True)],
        "Last Cell": [count - 1 for count in grid.shape],
        "Strides": (grid.shape[1] * grid.shape[2] / WIDTH, grid.shape[2] / WIDTH, 1 / WIDTH),
        "Pages": (grid.pages_a_life, table.first_page, table.pages - 1),
        "Step": step,
        "Layout": (table.directory, ball[3], 0),
        "Centre": ball[:3],
    }
    for name, numbers in constants.items():
        for socket, number in zip(glow.nodes[name].inputs, numbers, strict=True):
            if abs(socket.default_value - number) > 1e-7 * abs(number):
                socket.default_value = number
    return count


def _reader_group() -> Any:
    """The one node that holds the table, so that a new table is quickly put in place."""
    graph = Graph(new_tree(".Halo FX Table", "Shader"))
    given, output = graph.interface({"UV": "Vector"}, {"First Three": "Color", "Fourth": "Float"})
    texel = graph.node("ShaderNodeTexImage", {0: given[0]}, interpolation="Closest", name=READER)
    for number in (0, 1):
        graph.feed(output.inputs[number], texel[number])
    return graph.tree


def _fetch(graph: Graph, reader: Any, address: Any, step: Wire, half: Wire, far: bool = True) -> Any:
    uv = graph.vector("MULTIPLY_ADD", address, step, half)
    # A graphics card wraps a large coordinate less exactly than it takes its fraction.
    return graph.node(
        "ShaderNodeGroup", {0: graph.vector("FRACTION", uv) if far else uv}, node_tree=reader, name=READER
    )


def _plus_ring(graph: Graph, reader: Any, given: Any, address: Wire, total: Any) -> Wire:
    math = graph.math
    where, how = (
        _fetch(graph, reader, address, given["Step"], given[half], far=False) for half in ("Half", "Next Half")
    )
    age = math("MULTIPLY_ADD", where[1], -WIDTH, given["Now"])
    distance = graph.vector("DISTANCE", given["Place"], where[0]) * how[1]
    # Blender's division by 0 gives 0, and before its birth a hit's quotient is negative: no ring either way.
    across = (distance + given["Fray"] - age) / math("MINIMUM", age, given["Width"])
    # The profile is concave, so it is the least of its three lines.
    slopes = [(y1 - y0) / (x1 - x0) for (x0, y0), (x1, y1) in pairwise(PROFILE)]
    lines = [math("MULTIPLY_ADD", across, slope, y - slope * x) for slope, (x, y) in zip(slopes, PROFILE, strict=False)]
    ring = math("MAXIMUM", math("MINIMUM", math("MINIMUM", lines[0], lines[1]), lines[2]), 0)
    fade = math("MULTIPLY_ADD", distance, -2, 2, clamp=True) * math("MULTIPLY_ADD", age, -5, 5, clamp=True)
    return math("MULTIPLY_ADD", ring * fade, graph.split(how[0])[0], total)


def _block_group(reader: Any) -> Any:
    """The light of one block of hits, and of the blocks after it. Cycles skips those that a cell lacks."""
    graph, total = Graph(new_tree(".Halo FX Block", "Shader")), 0.0
    given, output = graph.interface(_BLOCK_INPUTS | {"Later": "Shader"}, {"Light": "Shader"})
    address = graph.math("MULTIPLY_ADD", given["Number"], 1 / WIDTH, given["Start"])
    block = _fetch(graph, reader, address, given["Step"], given["Half"])
    for hit in (*graph.split(block[0]), block[1]):
        total = _plus_ring(graph, reader, given, hit, total)
    own = graph.node("ShaderNodeEmission", {0: given["Light"], 1: total})[0]
    light = graph.node("ShaderNodeAddShader", {0: own, 1: given["Later"]})[0]
    is_there = graph.math("GREATER_THAN", given["Blocks"], given["Number"])
    graph.feed(output.inputs[0], graph.node("ShaderNodeMixShader", {0: is_there, 2: light})[0])
    graph.arrange()
    return graph.tree


def _build(glow: Any, blocks: int, variant: Variant) -> None:
    old = parts_of(glow)
    glow.nodes.clear()
    for part in old:
        retire(part, glow)
    graph, reader = NodeShading(glow), _reader_group()
    surface, output = graph.node("NodeGroupInput")[0], graph.node("NodeGroupOutput").node

    def constant(name: str) -> Wire:
        return graph.node("ShaderNodeCombineXYZ", name=name, label=name)[0]

    now, width, roughness, grain = graph.uniform("rings")
    place = graph.node("ShaderNodeAttribute", attribute_name=rest.ATTRIBUTE)["Vector"] * constant("Scale")
    step, (rate, first_page, last_page) = constant("Step"), graph.split(constant("Pages"))
    (directory, radius, _), centre, half = graph.split(constant("Layout")), constant("Centre"), step * (0.5 / WIDTH)

    page = graph.math("MINIMUM", graph.math("MAXIMUM", graph.math("FLOOR", now * rate) - first_page, 0), last_page)
    page_start = graph.split(_fetch(graph, reader, (page + directory) / WIDTH, step, half)[0])[0]
    cell = graph.vector("FLOOR", graph.vector("MULTIPLY_ADD", place, constant("Cell Scale"), constant("Cell Shift")))
    cell = graph.vector("MINIMUM", graph.vector("MAXIMUM", cell, 0), constant("Last Cell"))
    start, count, _ = graph.split(
        _fetch(graph, reader, page_start + graph.vector("DOT_PRODUCT", cell, constant("Strides")), step, half)[0]
    )

    light = graph.for_the_view(graph.uniform_vector("light")[0])
    is_surface: Any = 1.0
    if variant.layered:  # each side of the surface sees only the layers on that side
        layer = graph.math("ROUND", graph.attribute(layers.ATTRIBUTE))
        skipped = graph.math("ABSOLUTE", layer) * MAX_BLOCKS
        facing = layer * (1 - graph.node("ShaderNodeNewGeometry")["Backfacing"] * 2)
        start, count = start + skipped / WIDTH, (count - skipped) * graph.math("GREATER_THAN", facing, -0.5)
        is_surface = graph.math("LESS_THAN", skipped, 1)
    if variant.shield:
        surface, light = shield.dress(
            graph, surface, light, is_surface, place, (centre, radius) if variant.ball else None
        )
    noise = graph.node("ShaderNodeTexNoise", {"Vector": place, "Scale": grain, "Detail": 2.0, "Roughness": 0.5})[0]
    inputs = {
        "Start": page_start + start, "Blocks": count, "Light": light, "Next Half": step * (1.5 / WIDTH),
        "Place": place, "Now": now, "Width": width, "Fray": noise * roughness,
        "Step": step, "Half": half,
    }  # fmt: skip
    block, later = _block_group(reader), {}
    for number in reversed(range(blocks)):
        later = {"Later": graph.node("ShaderNodeGroup", inputs | later | {"Number": number}, node_tree=block)[0]}
    graph.feed(output.inputs[0], graph.node("ShaderNodeAddShader", {0: surface, 1: later["Later"]})[0])
    graph.arrange()

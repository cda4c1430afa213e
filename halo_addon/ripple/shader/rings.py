"""The shader that looks up a pixel's hits in the table, for sums.py to add up. table.py has the layout.

Cycles interprets nodes one by one, and a vector node costs as much as three plain ones, so they are kept few.
"""

from functools import cache
from typing import Any, NamedTuple

from bpy.types import NodeTree

from ...blender.datablocks import retire
from ...blender.nodes.graph import Graph, Wire, new_tree
from ...core.errors import HaloError
from .. import light
from ..look import Style
from ..materials import layers
from ..mesh import rest
from ..settings import MAX_RINGS
from ..table import BLOCK, WIDTH, Table
from . import shutter, sums, table_image
from .mesh_nodes import MeshNodes

BLOCKS, VARIANT = "halo_fx_blocks", "halo_fx_variant"
MAX_BLOCKS = 10  # in one shader; layers.py draws the rest
# Cycles makes a lamp of every surface whose material seems to emit, and judges that by the numbers that are not
# linked. With the light multiplied by this and then mixed in by its inverse, the user's material is judged as before.
DISGUISE = 2**16


class Tabulated(NamedTuple):
    table: Table
    scale: tuple[float, ...]  # from rest places to reaches
    ball: tuple[float, ...]
    size: float  # of the rest shape
    points: int  # and how many it has
    life: float  # in frames
    zoom: int  # pixels a side for each texel


class Variant(NamedTuple):
    shield: bool
    ball: bool
    layered: bool
    alike: bool
    lags: bool
    flashes: bool
    bends: bool
    edition: int = 3  # of the nodes


def new_glow() -> Any:
    """A group that adds rings to a surface shader. `load` fills it."""
    graph = Graph(new_tree("Halo FX Ripple", "Shader"))
    given, output = graph.interface({"Surface": "Shader"}, {"Surface": "Shader"})
    graph.feed(output.inputs[0], given[0])
    graph.tree[BLOCKS] = 0
    return graph.tree


def add_displacement(glow: NodeTree) -> None:
    """Give it the sockets through which it adds waves. It has none until it first needs them."""
    interface: Any = glow.interface
    for side in () if "Displacement" in interface.items_tree else ("INPUT", "OUTPUT"):
        interface.new_socket("Displacement", in_out=side, socket_type="NodeSocketVector").hide_value = True


def groups_in(tree: NodeTree) -> list[Any]:
    """Each group before those that it uses."""
    inner = [group for node in tree.nodes if (group := getattr(node, "node_tree", None))]
    nested = [each for group in dict.fromkeys(inner) for each in (group, *groups_in(group))]
    return list(reversed(dict.fromkeys(reversed(nested))))


def load(glow: NodeTree, source: Tabulated, style: Style) -> int:
    """Point the glow at a table, and return how many layers it needs. It compiles anew only if it must change."""
    table, ball = source.table, source.ball
    count = max(table.blocks - 1, 0) // MAX_BLOCKS
    if BLOCK * table.blocks > MAX_RINGS:
        raise HaloError(f"Up to {BLOCK * table.blocks:,} rings cross one spot at once; the limit is {MAX_RINGS:,}.")
    groups, is_shield, grid = groups_in(glow), style.is_shield, table.grid
    variant = Variant(
        is_shield, is_shield and bool(ball[3]), count > 0, table.alike, grid.lag > 0, grid.flashes, style.bends
    )
    old, needed = table_image.image_in(groups), min(max(table.blocks, 1), MAX_BLOCKS)
    # Blocks to spare save compiling at the next hit. They cost nothing in light, but waves pay for each.
    spare, most_spare = (0, 1) if style.bends else (max(needed // 2, 2), 3 * needed + 4)
    if not needed <= glow.get(BLOCKS, 0) <= needed + most_spare or glow.get(VARIANT) != repr(variant):
        glow[BLOCKS], glow[VARIANT] = min(needed + spare, MAX_BLOCKS), repr(variant)
        _build(glow, glow[BLOCKS], variant)
        groups = groups_in(glow)
    table_image.fill(groups, old, table, source.zoom)
    retire(old, glow)

    _describe(glow, source, style)
    return count


def _describe(glow: NodeTree, source: Tabulated, style: Style) -> None:
    table, scale, ball = source.table, source.scale, source.ball
    grid, rows = table.grid, len(table.texels)
    strides = grid.shape[1] * grid.shape[2], grid.shape[2], 1
    axes = list(zip(grid.low, grid.cell, grid.shape, strides, scale, strict=True))
    constants = {
        "Scale": scale,
        "Low": [low / to_reaches for low, _, _, _, to_reaches in axes],
        "High": [(low + cell * cells) / to_reaches for low, cell, cells, _, to_reaches in axes],
        "Last Cell": [cells - 1 for cells in grid.shape],
        "Last Address": [3 * (cells - 1) * stride / WIDTH for _, _, cells, stride, _ in axes],
        "Earliest": [table.first_page / grid.pages_a_life] * 3,
        "Latest": [(table.first_page + table.pages) / grid.pages_a_life] * 3,
        "Last Page": [table.pages - 1] * 3,
        "First Entry": table_image.coordinates(table.directory + 0.5, rows),
        "Last Entry": table_image.coordinates(table.directory + table.pages - 0.5, rows),
        "Row": table_image.coordinates(WIDTH, rows),
        "Frame": [1 / source.life] * 3,
        "Radius": [ball[3]] * 3,
        "Centre": ball[:3],
        "Flash": [style.flash] * 3,
        "Waves": [style.waves] * 3,
    }
    for name, numbers in constants.items():
        table_image.set_constant(glow.nodes[name], numbers)


def _build(glow: NodeTree, blocks: int, variant: Variant) -> None:
    old = groups_in(glow)
    glow.animation_data_clear()
    glow.nodes.clear()
    for group in old:
        retire(group, glow)
    graph, reader = MeshNodes(glow), table_image.Reader()
    given, output = graph.node("NodeGroupInput"), graph.node("NodeGroupOutput").node

    @cache
    def constant(name: str) -> Wire:
        return graph.node("ShaderNodeCombineXYZ", name=name, label=name)[0]

    def stepped(value: Wire, *names: str | None) -> Wire:
        """One node finds which step of a range each axis is in."""
        inputs = dict(enumerate([value, *(constant(name) if name else 0 for name in names)], 6))
        return graph.node("ShaderNodeMapRange", inputs, data_type="FLOAT_VECTOR", interpolation_type="STEPPED")[1]

    width, roughness, _, now = graph.uniform("rings")
    at_rest = graph.node("ShaderNodeAttribute", attribute_name=rest.ATTRIBUTE)["Vector"]
    place, row = at_rest * constant("Scale"), constant("Row")
    ball = constant("Centre"), graph.as_number(constant("Radius"))
    fray = light.fray(graph, place)
    cell = graph.as_number(stepped(at_rest, "Low", "High", None, "Last Address", "Last Cell"))
    flash, waves = (graph.as_number(constant(name)) for name in ("Flash", "Waves"))

    def hits_at(now: Wire) -> dict[str, Wire]:
        time = now - fray if variant.lags else now
        page, _ = reader.at(graph, stepped(time, "Earliest", "Latest", "First Entry", "Last Entry", "Last Page"))
        offset, hits = reader.at(graph, graph.vector("MULTIPLY_ADD", cell, row, page))
        return {
            "Place": place, "Twice Now": now + now, "Twice Width": width + width,
            "Start": graph.vector("MULTIPLY_ADD", offset, row, page), "Row": row, "Hits": hits,
        }  # fmt: skip

    if variant.bends:  # Blender finds a slope from three heights, which must all be of one time
        height = sums.of_waves(
            graph, reader, hits_at(now) | {"Roughness": roughness, "Waves": waves}, blocks, variant.alike
        )
        raised = {"Height": height, "Midlevel": 0, "Scale": graph.uniform_vector("light")[1]}
        graph.feed(output.inputs[1], given[1] + graph.node("ShaderNodeDisplacement", raised, space="WORLD")[0])
    # Motion blur: each sample takes a time of its own. With no shutter, Cycles leaves these nodes out.
    inputs, surface = hits_at(now + shutter.offset(graph, at_rest, graph.as_number(constant("Frame")))), given[0]
    _, _, is_filmic, bleaches = graph.uniform("view")
    plain, for_agx, for_filmic = (graph.uniform_vector(name)[0] for name in ("light", "unbleached", "filmic"))
    unbleached = graph.node("ShaderNodeMix", {0: is_filmic, 4: for_agx, 5: for_filmic}, data_type="VECTOR")[1]
    lights = {0: bleaches, 4: plain, 5: unbleached}
    color = graph.node("ShaderNodeMix", lights, data_type="VECTOR")[1] * DISGUISE
    has_ripple = graph.math("GREATER_THAN", width, 0)  # other objects may share the material
    is_lit = has_ripple * graph.math("GREATER_THAN", graph.as_number(plain), 0) if variant.bends else has_ripple
    is_surface: Any = 1.0
    if variant.layered:  # each side of the surface sees only the layers on that side
        layer = graph.math("ROUND", graph.attribute(layers.ATTRIBUTE))
        skipped = graph.math("ABSOLUTE", layer) * MAX_BLOCKS
        facing = layer * (1 - graph.backfacing() * 2)
        inputs["Start"] += row * (skipped / WIDTH)
        inputs["Hits"] = (inputs["Hits"] - skipped * BLOCK) * graph.math("GREATER_THAN", facing, -0.5)
        is_surface = graph.math("LESS_THAN", skipped, 1)
    if variant.shield:
        hidden, clear = (1 - graph.uniform("shield")[0]) * has_ripple, graph.node("ShaderNodeBsdfTransparent")[0]
        surface = graph.node("ShaderNodeMixShader", {0: hidden, 1: surface, 2: clear})[0]
        outline, pattern = light.shield(graph, place, ball if variant.ball else None)
        rim, color = graph.node("ShaderNodeEmission", {0: color, 1: outline * is_surface})[0], color * pattern
    else:
        rim = None
    inputs |= {"Twice Fray + 1": graph.math("MULTIPLY_ADD", fray, 2, 1), "Light": color, "Flash": flash}
    rings = sums.of_blocks(graph, reader, inputs, blocks, variant.alike, variant.flashes)
    if rim:
        rings = graph.node("ShaderNodeAddShader", {0: rim, 1: rings})[0]
    for share in (1 / DISGUISE, is_lit):
        rings = graph.node("ShaderNodeMixShader", {0: share, 2: rings})[0]
    graph.feed(output.inputs[0], graph.node("ShaderNodeAddShader", {0: surface, 1: rings})[0])
    graph.arrange()

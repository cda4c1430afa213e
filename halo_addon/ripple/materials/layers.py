"""Clear copies of the surface, a hair above and below it, for when more rings cross one spot than a shader can sum.

Past about a hundred rings a shader overflows Cycles' stack and EEVEE's buffer. Each copy draws the next share.
"""

from typing import Any

import bpy
from bpy.types import NodeTree, Object

from ...blender import compat
from ...blender.datablocks import retire
from ...blender.nodes import modifiers
from ...blender.nodes.graph import Graph, new_tree
from ...core.errors import HaloError

MARK = ATTRIBUTE = "halo_fx_layer"  # 0 on the surface; 1, 2, ... above it; -1, -2, ... below
COUNT, GAP, MATERIAL = "Socket_1", "Socket_2", "Socket_3"
THIN = 1e-4  # gap between copies, as a share of the surface's size
MAX_POINTS = 50_000_000  # in all the copies


def keep(obj: Object, glow: NodeTree, count: int, size: float, points: int) -> None:
    """Give the object this many layers on each side, perhaps none. Its surface has `points` points."""
    if 2 * count * points > MAX_POINTS:
        raise HaloError(
            f"So many rings cross one spot that they need {2 * count} copies of the mesh, "
            f"or {2 * count * points:,} points; the limit is {MAX_POINTS:,}."
        )
    old = modifiers.get(obj, MARK, MATERIAL)
    if count:
        suits = old and any(getattr(node, "node_tree", None) == glow for node in old.node_tree.nodes)
        inputs = {COUNT: count, GAP: size * THIN, MATERIAL: old if suits else _clear_material(glow)}
        modifiers.update(modifiers.attach(obj, MARK, _build), inputs)
    else:
        modifiers.detach(obj, MARK)
    retire(old, obj)


def material_of(obj: Object) -> list[Any]:
    """One, or none."""
    return [material] if (material := modifiers.get(obj, MARK, MATERIAL)) else []


def _clear_material(glow: NodeTree) -> Any:
    material: Any = bpy.data.materials.new(".Halo FX Layer")
    material.surface_render_method, material.use_transparency_overlap = "BLENDED", True
    graph = Graph(compat.use_nodes(material))
    graph.tree.nodes.clear()
    lit = graph.node("ShaderNodeGroup", {0: graph.node("ShaderNodeBsdfTransparent")[0]}, node_tree=glow)
    graph.node("ShaderNodeOutputMaterial", {0: lit[0]})
    return material


def _build() -> Any:
    """The copies are instances, so that the object's own mesh stays as it is."""
    graph = Graph(new_tree("Halo FX Layers", "Geometry"))
    given, output = graph.interface(
        {"Geometry": "Geometry", "Count": "Int", "Gap": "Float", "Material": "Material"}, {"Geometry": "Geometry"}
    )
    mesh = graph.node("GeometryNodeSeparateComponents", {0: given[0]})["Mesh"]
    clear = graph.node("GeometryNodeSetMaterial", {0: mesh, "Material": given["Material"]})[0]
    first, last = graph.node("GeometryNodeRepeatInput"), graph.node("GeometryNodeRepeatOutput")
    first.node.pair_with_output(last.node)
    graph.feed(first.node.inputs["Iterations"], given["Count"])
    graph.feed(first.node.inputs["Geometry"], given[0])
    joined = graph.node("GeometryNodeJoinGeometry", {0: first["Geometry"]})
    for side in (1, -1):
        layer = (first["Iteration"] + 1) * side
        offset = graph.node("GeometryNodeInputNormal")[0] * ((layer + 3 * side) * given["Gap"])
        moved = graph.node("GeometryNodeSetPosition", {0: clear, "Offset": offset})[0]
        marked = graph.node("GeometryNodeStoreNamedAttribute", {0: moved, "Name": ATTRIBUTE, "Value": layer})[0]
        graph.feed(joined.node.inputs[0], graph.node("GeometryNodeGeometryToInstance", {0: marked})[0])
    graph.feed(last.node.inputs["Geometry"], joined[0])
    graph.feed(output.inputs[0], last["Geometry"])
    graph.arrange()
    return graph.tree

"""What the engine shows where there is no light."""

from typing import Any

from bpy.types import Scene, World

from ..blender import compat


def plain_node(world: World) -> Any | None:
    """The world's Background node, unless other nodes work its colour out."""
    tree: Any = world.node_tree
    output = tree.get_output_node("CYCLES") if compat.has_nodes(world) else None
    node = output and next((link.from_node for link in output.inputs[0].links), None)
    return node if node and node.type in ("BACKGROUND", "EMISSION") and not node.inputs[0].is_linked else None


def color(scene: Scene) -> tuple[float, ...]:
    if scene.render.film_transparent:
        return 0, 0, 0, 0
    if scene.world is None:
        return 0, 0, 0, 1
    if node := plain_node(scene.world):
        return *(part * node.inputs[1].default_value for part in node.inputs[0].default_value[:3]), 1
    return *scene.world.color[:], 1

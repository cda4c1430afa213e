"""Whether anything could reflect or refract an effect. If not, Cycles can leave its particles out altogether."""

from typing import Any

import bpy
from bpy.types import Node, NodeTree

from ..nodes import shading

ROUGH = 0.15  # from here up, Cycles never takes a reflection for a mirror's
_REFRACTING = ("BSDF_GLASS", "BSDF_REFRACTION", "BSDF_HAIR", "BSDF_HAIR_PRINCIPLED", "SCRIPT")


def may_exist() -> bool:
    trees = [each.node_tree for each in bpy.data.materials if each.users and shading.MARK not in each]
    trees += [each for each in bpy.data.node_groups if each.users and each.type == "SHADER"]
    return any(_may_show_effects(tree) for tree in trees if tree)


def _may_show_effects(tree: NodeTree) -> bool:
    """Whatever is linked, animated or scripted may take any value."""
    shaders = [node for node in tree.nodes if node.type.startswith("BSDF_") and _roughnesses(node)]
    refracts = any(node.type in _REFRACTING or _has(node, "Transmission Weight") for node in tree.nodes)
    if refracts or (shaders and tree.animation_data):
        return True
    return any(each.is_linked or each.default_value < ROUGH for node in shaders for each in _roughnesses(node))


def _roughnesses(node: Node) -> list[Any]:
    inputs: Any = node.inputs
    if node.type == "BSDF_DIFFUSE":  # whose roughness is of another kind
        return []
    names = ("Roughness", "Coat Roughness") if _has(node, "Coat Weight") else ("Roughness",)
    return [inputs[name] for name in names if name in inputs]


def _has(node: Node, weight: str) -> bool:
    socket: Any = node.inputs.get(weight) if node.type == "BSDF_PRINCIPLED" else None
    return socket is not None and (socket.is_linked or socket.default_value > 0)

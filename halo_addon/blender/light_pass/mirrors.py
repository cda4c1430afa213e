"""Whether anything in the file could mirror an effect. If not, Cycles need not trace reflections through particles."""

from typing import Any

import bpy
from bpy.types import Node, NodeTree

from ..nodes import shading

ROUGH = 0.15  # from here up, Cycles never takes a reflection for a mirror's


def may_exist() -> bool:
    trees = [each.node_tree for each in bpy.data.materials if each.users and shading.MARK not in each]
    trees += [each for each in bpy.data.node_groups if each.users and each.type == "SHADER"]
    return any(_may_mirror(tree) for tree in trees if tree)


def _may_mirror(tree: NodeTree) -> bool:
    """Whatever is linked, animated or scripted may take any value."""
    shaders = [node for node in tree.nodes if node.type.startswith("BSDF_") and _roughnesses(node)]
    if any(node.type == "SCRIPT" for node in tree.nodes) or (shaders and tree.animation_data):
        return True
    return any(each.is_linked or each.default_value < ROUGH for node in shaders for each in _roughnesses(node))


def _roughnesses(node: Node) -> list[Any]:
    inputs: Any = node.inputs
    if node.type == "BSDF_DIFFUSE":  # whose roughness is of another kind
        return []
    coat = inputs.get("Coat Weight")
    has_coat = coat is not None and (coat.is_linked or coat.default_value > 0)
    return [inputs[name] for name in ("Roughness", *(["Coat Roughness"] if has_coat else [])) if name in inputs]

"""Reads all that a user can set in a material, so that two can be compared. A ripple's glow does not count."""

import zlib
from collections.abc import Iterator
from functools import cache
from typing import Any

import bpy
from bpy.types import ID, Material, Node, NodeLink, NodeTree, bpy_struct

from ...blender import compat
from .glow_node import is_ours

# Caches, the state of the interface, and ways back to what is read elsewhere.
_IGNORED = {
    "rna_type", "select", "is_valid", "texture_paint_images", "texture_paint_slots", "paint_active_slot",
    "paint_clone_slot", "node_tree", "frame_current", "action_suitable_slots", "group", "use_nodes",
}  # fmt: skip
_BASES = (ID, bpy.types.Node)  # whose own properties are names, counts and layout


def facts(material: Material) -> dict[str, Any]:
    reader = _Reader(material)
    found = dict(reader.fields(material)) | {"custom": reader.custom(material)}
    if compat.has_nodes(material):
        tree: Any = material.node_tree
        found["nodes"] = sorted((node.name, reader.node(node)) for node in tree.nodes if not is_ours(node))
        found["links"] = sorted(filter(None, map(_link, tree.links)))
        found["node_animation"] = reader.value(tree.animation_data)
    return found


def digest(material: Material | None) -> int:
    """Good only within one version of Blender."""
    return zlib.crc32(repr(facts(material)).encode()) >> 1 if material else 0


def _link(given: NodeLink) -> tuple[Any, ...] | None:
    """Its ends, as if no glow stood between them."""
    link: Any = given
    last: Any = given
    while link and is_ours(link.from_node):
        link = next(iter(link.from_node.inputs[link.from_socket.name].links), None)
    if link is None or is_ours(last.to_node):
        return None
    is_muted = link.is_muted or last.is_muted
    return link.from_node.name, link.from_socket.identifier, last.to_node.name, last.to_socket.identifier, is_muted


@cache
def _names(kind: type[bpy_struct]) -> list[str]:
    inherited = {name for base in _BASES if issubclass(kind, base) for name in base.bl_rna.properties.keys()}  # noqa: SIM118
    return sorted({*kind.bl_rna.properties.keys()} - inherited - _IGNORED)


def _animated(owner: Material | NodeTree | None) -> Iterator[tuple[int, str, int]]:
    """The address, the name and the index of each value that keys or drivers overwrite."""
    if owner is None or not (data := owner.animation_data):
        return
    for curve in (*data.drivers, *(compat.curves(data.action, data) or ())):
        path, _, name = curve.data_path.rpartition(".")
        try:
            holder: Any = owner.path_resolve(path) if path else owner
        except ValueError:  # its node has been deleted
            continue
        if not curve.mute:
            yield holder.as_pointer(), name, curve.array_index


class _Reader:
    def __init__(self, material: Material) -> None:
        self._own = (material, material.node_tree)
        self._animated = {each for owner in self._own for each in _animated(owner)}

    def field(self, holder: bpy_struct, name: str) -> Any:
        value, at = self.value(getattr(holder, name, None)), holder.as_pointer()
        if isinstance(value, list):
            return [None if (at, name, index) in self._animated else part for index, part in enumerate(value)]
        return None if (at, name, 0) in self._animated else value

    def fields(self, holder: bpy_struct) -> list[tuple[str, Any]]:
        return [(name, self.field(holder, name)) for name in _names(type(holder))]

    def custom(self, holder: bpy_struct) -> list[tuple[str, Any]]:
        own = (key for key in holder.keys() if not key.startswith("halo_fx") and not hasattr(holder, key))  # noqa: SIM118
        return [(key, self.value(holder[key])) for key in sorted(own)]

    def node(self, node: Node) -> list[Any]:
        values = [self.field(socket, "default_value") for socket in (*node.inputs, *node.outputs)]
        group = self.value(getattr(node, "node_tree", None))
        own = [each for each in _names(type(node)) if not isinstance(getattr(node, each), _BASES[1])]
        return [node.bl_idname, node.label, node.mute, group, values, [self.field(node, name) for name in own]]

    def value(self, value: Any) -> Any:
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, ID):
            return value in self._own or value.name_full
        if isinstance(value, bpy.types.bpy_struct):
            return tuple(self.fields(value))
        if hasattr(value, "to_dict"):
            return [(key, self.value(part)) for key, part in value.items()]
        return sorted(value) if isinstance(value, set) else [self.value(part) for part in value]

"""Adds the glow to materials that are in no slot, because one of the user's modifiers brings them."""

from typing import Any

from .. import compat
from ..nodes import modifiers
from ..nodes.graph import Graph, new_tree
from ..scratch import retire
from . import materials

MARK = "halo_fx_repaint"
OLD, NEW = "Socket_1", "Socket_2"


def _ours(obj: Any) -> list[Any]:
    return [each for each in obj.modifiers if modifiers.is_ours(each) and MARK in each.node_group]


def copies(obj: Any) -> list[Any]:
    return [compat.modifier_input(modifier, NEW) for modifier in _ours(obj)]


def originals(obj: Any) -> list[Any]:
    return [compat.modifier_input(modifier, OLD) for modifier in _ours(obj)]


def keep(obj: Any, glow: Any, wanted: list[Any]) -> None:
    """One modifier for each material. They go last, after whichever brings it."""
    wanted = list(dict.fromkeys(wanted))
    for modifier, original, copy in zip(_ours(obj), originals(obj), copies(obj), strict=True):
        is_late = all(map(modifiers.is_ours, obj.modifiers[obj.modifiers.find(modifier.name) :]))
        if original in wanted and is_late and materials.has(copy, glow) and not materials.is_behind(copy):
            wanted.remove(original)
        else:
            modifiers.remove(modifier)
            retire(copy, obj)
    for original in wanted:
        inputs = {OLD: original, NEW: materials.with_glow(original, "OBJECT", glow)}
        modifiers.update(modifiers.add(obj, MARK, _build), inputs)


def _build() -> Any:
    graph = Graph(new_tree("Halo FX Material", "Geometry"))
    sockets = {"Geometry": "Geometry", "Old": "Material", "New": "Material"}
    given, output = graph.interface(sockets, {"Geometry": "Geometry"})
    graph.feed(output.inputs[0], graph.node("GeometryNodeReplaceMaterial", {n: given[n] for n in range(3)})[0])
    graph.arrange()
    return graph.tree

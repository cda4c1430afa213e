"""Lets a form's object vanish at the front of its dissolve.

The particles follow the whole object, so it is only hidden. A second object shows what is left of it.
"""

from typing import Any

import bpy
from bpy.types import ID, NodeTree, Object

from ...core.effect import Values
from ...kernels.forms import front
from ...looks.form import EMBER
from ..datablocks import retire
from ..nodes import modifiers
from ..nodes.graph import Graph, follow, new_tree
from ..nodes.shading import PREFIX
from ..sources import meshes

SOLID = PREFIX + "solid"  # on the effect: the object that shows what is left. Also the mark of its node group
FACES = 100_000  # a coarse mesh is divided into at most this many, so that its edge is as fine as the front
_SWITCHES = ("hide_viewport", "hide_render")


def _solid(obj: Object) -> Any | None:
    """A duplicate of an effect starts with the original's."""
    solid = obj.get(SOLID)
    return solid if solid and any(getattr(each, "target", None) == obj for each in solid.constraints) else None


def keep(obj: Object, model: Object | None, values: Values) -> None:
    """With no model, put everything back."""
    if not model:
        bpy.data.batch_remove(detach(obj))
        return
    parts = [
        part for part in meshes.parts(model) if part.is_instancer or (part.data and hasattr(part.data, "materials"))
    ]
    solid = _solid(obj) or _new_solid(obj, model)
    _show_again(solid)
    solid["hidden"] = {
        str(number): {"object": part, **{name: getattr(part, name) for name in _SWITCHES}}
        for number, part in enumerate(parts)
    }
    for part in parts:
        part.hide_viewport = part.hide_render = True
    modifier = modifiers.find(solid, SOLID) or solid.modifiers.new("Halo FX Vanish", "NODES")
    old, modifier.node_group = modifier.node_group, _group(obj, parts, values)
    retire(old, solid)


def detach(obj: Object) -> list[ID]:
    """Shows the model again. Returns the data-blocks that are to be deleted."""
    solid = _solid(obj)
    obj.pop(SOLID, None)
    if solid is None:
        return []
    _show_again(solid)
    modifier = modifiers.find(solid, SOLID)
    return [solid, solid.data, *([modifier.node_group] if modifier else ())]


def _show_again(solid: Any) -> None:
    for record in solid.pop("hidden", {}).values():
        for name in _SWITCHES if record.get("object") else ():
            setattr(record["object"], name, bool(record[name]))


def _new_solid(obj: Object, model: Object) -> Any:
    name = f"{model.name} Vanishing"
    solid: Any = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    solid.constraints.new("COPY_TRANSFORMS").target = obj  # not a parent: the effect may be the model's child
    for collection in obj.users_collection:
        collection.objects.link(solid)
    obj[SOLID] = solid
    return solid


def _group(obj: Object, parts: list[Object], values: Values) -> NodeTree:
    graph = Graph(new_tree("Halo FX Vanish", "Geometry"))
    _, output = graph.interface({"Geometry": "Geometry"}, {"Geometry": "Geometry"})
    joined = graph.node("GeometryNodeJoinGeometry")
    for part in parts:
        found = graph.node("GeometryNodeObjectInfo", {0: part}, transform_space="RELATIVE")
        graph.feed(joined.node.inputs[0], found["Geometry"])
    whole = graph.node("GeometryNodeRealizeInstances", {0: joined[0]})[0]
    reached = graph.node("ShaderNodeValue")[0]
    follow(reached.socket, obj, f'["{PREFIX}{EMBER}"][3]').use_fallback_value = True

    faces = graph.node("GeometryNodeAttributeDomainSize", {0: whole})["Face Count"]
    levels = graph.math("FLOOR", graph.math("LOGARITHM", FACES / graph.math("MAXIMUM", faces, 4), 4))
    levels *= graph.math("GREATER_THAN", reached, 0)
    fine = graph.node("GeometryNodeSubdivideMesh", {0: whole, 1: levels})[0]
    box = graph.node("GeometryNodeBoundBox", {0: whole})
    middle, half = (graph.split(each * 0.5) for each in (box["Max"] + box["Min"], box["Max"] - box["Min"]))
    order = front.order(graph.math, values, graph.split(graph.node("GeometryNodeInputPosition")[0]), middle, half, 0.5)
    left = graph.node(
        "GeometryNodeDeleteGeometry", {0: fine, 1: graph.math("LESS_THAN", order, reached)}, domain="FACE"
    )
    graph.feed(output.inputs[0], left[0])
    graph.arrange()
    return modifiers.marked(graph.tree, SOLID)

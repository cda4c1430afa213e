"""Lets a form's object vanish at the front of its dissolve.

The particles follow the whole object, so it is only hidden. A second object shows what is left of it.
"""

from collections.abc import Sequence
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
from . import SOLID, dependencies

FACES = 100_000  # a coarse mesh is divided into at most this many, so that its edge is as fine as the front
_HIDDEN = PREFIX + "was_hidden"  # on each part that we hide: its two switches as the user had them


def _effect_of(solid: Any) -> Object | None:
    return next((each.target for each in solid.constraints if each.type == "COPY_TRANSFORMS"), None)


def _solid(obj: Object) -> Any | None:
    """A duplicate of an effect starts with the original's."""
    solid = obj.get(SOLID)
    return solid if solid and _effect_of(solid) == obj and modifiers.find(solid, SOLID) else None


def _parts(model: Object) -> list[Object]:
    return [part for part in meshes.parts(model) if part.is_instancer or hasattr(part.data, "materials")]


def was_given_up(obj: Object) -> bool:
    """Whether the user has deleted the second object, or applied its modifier."""
    solid = obj.get(SOLID)
    if solid is None:
        return SOLID in obj
    return _effect_of(solid) == obj and not (solid.users_collection and modifiers.find(solid, SOLID))


def is_current(obj: Object, model: Object | None) -> bool:
    if not (model and (solid := _solid(obj))):
        return not model and SOLID not in obj
    modifier: Any = modifiers.find(solid, SOLID)
    parts = _parts(model)
    # A solid that was duplicated with its effect has nodes that still read the first effect.
    drivers = modifier.node_group.animation_data.drivers
    is_own = all(curve.driver.variables[0].targets[0].id == obj for curve in drivers)
    return is_own and dependencies.named(modifier) == parts and all(_HIDDEN in part for part in parts)


def keep(obj: Object, model: Object | None, values: Values) -> None:
    """With no model, put everything back."""
    if not model:
        bpy.data.batch_remove(detach(obj))
        return
    solid, parts = _solid(obj) or _new_solid(obj, model), _parts(model)
    modifier = modifiers.find(solid, SOLID) or solid.modifiers.new("Halo FX Vanish", "NODES")
    old, modifier.node_group = modifier.node_group, _group(obj, parts, values)
    retire(old, solid)
    _hide_what_is_replaced()


def detach(obj: Object) -> list[ID]:
    """Shows the model again. Returns the data-blocks that are to be deleted."""
    solid = _solid(obj)
    obj.pop(SOLID, None)
    going = _released([solid] if solid else [])
    _hide_what_is_replaced()
    return going


def clear_away() -> None:
    """What was left by forms that have been deleted as any object is."""
    if left := [
        each for each in _solids() if not (each.library or ((obj := _effect_of(each)) and obj.users_collection))
    ]:
        bpy.data.batch_remove(_released(left))
        _hide_what_is_replaced()


def _solids() -> list[Any]:
    return [obj for obj in bpy.data.objects if modifiers.find(obj, SOLID)]


def _released(solids: Sequence[Any]) -> list[ID]:
    """The solids, which then stand for no model, and the data that only they used."""
    groups = {modifiers.find(solid, SOLID).node_group for solid in solids}  # pyright: ignore
    for solid in solids:
        modifiers.detach(solid, SOLID)
    return [
        *solids,
        *(each.data for each in solids if each.data.users == 1),
        *(each for each in groups if not each.users),
    ]


def _hide_what_is_replaced() -> None:
    """And nothing else. Several forms may share a model, which comes back when the last of them goes."""
    replaced = {part for solid in _solids() for part in dependencies.named(modifiers.find(solid, SOLID))}
    for obj in bpy.data.objects:
        if obj in replaced and _HIDDEN not in obj:
            obj[_HIDDEN] = obj.hide_viewport, obj.hide_render
            obj.hide_viewport = obj.hide_render = True
        elif _HIDDEN in obj and obj not in replaced:
            obj.hide_viewport, obj.hide_render = map(bool, obj[_HIDDEN])
            del obj[_HIDDEN]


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

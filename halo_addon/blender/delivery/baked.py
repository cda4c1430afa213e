"""A baked effect: whether its bake is what shows, and letting go of it."""

import math
from typing import Any

import bpy

from ...looks.shading import Uniforms
from ...timeline.moment import Moment
from .. import compat
from ..datablocks import discard
from ..nodes import modifiers
from . import bake_folders, bake_modifier, bake_record, uniform_curves
from .bake_record import RECORD, Inputs


class Bake:
    def __init__(self, inputs: Inputs, is_allowed: bool) -> None:
        """Switches the bake on if it is allowed and still right, and otherwise off."""
        self._obj = obj = inputs.obj
        if "version" not in obj[RECORD]:
            from . import old_bakes

            old_bakes.upgrade(inputs)
        record, upstream = obj[RECORD], inputs.upstream()
        self.first, self.last, self.depends_on = record["first"], record["last"], upstream.blocks
        self._names, self._digests = record.get("settings", "").split(), record["frames"][:]
        self._uniforms = record["uniforms"].to_dict() if "uniforms" in record else {}
        modifier: Any = modifiers.find(obj, bake_modifier.MARK)
        self.is_current = bool(is_allowed and modifier and bake_record.matches(inputs, upstream))
        self.is_missing = self.is_current and (bake_folders.is_missing(modifier) or _is_unreadable(modifier))
        self.is_current = self.is_current and not self.is_missing
        if modifier and self.is_current:
            bake_modifier.upgrade(modifier.node_group)
            painted = obj.material_slots and modifiers.get(obj, bake_modifier.MARK, bake_modifier.HAS_GEOMETRY)
            modifiers.update(modifier, {bake_modifier.MATERIAL: obj.material_slots[0].material if painted else None})
        self._switch()

    def covers(self, moment: Moment) -> bool:
        """Whether the bake is what shows at this moment."""
        if not (self.is_current and self.first <= moment.frame <= self.last):
            return False
        at = moment.frame - self.first
        baked = math.nan if at % 1 else self._digests[int(at)]
        if abs(bake_record.frame_digest(moment, self._names) - baked) > 1e-4:
            self._obj[RECORD]["strayed"], self.is_current = True, False
            self._switch()
        return self.is_current

    def stored_uniforms(self, moment: Moment, live: Uniforms) -> Uniforms:
        """What the object's properties must hold, so that they are right under the curves at every baked frame."""
        if not self.first <= moment.frame <= self.last:
            uniform_curves.hold_outside(self._obj, self.first, self.last, self._uniforms, live)
            self._obj.update_tag(refresh={"OBJECT"})
        return {**live, **{name: tuple(numbers) for name, numbers in self._uniforms.items()}}

    def _switch(self) -> None:
        modifier = modifiers.find(self._obj, bake_modifier.MARK)
        if modifier and (modifier.show_viewport, modifier.show_render) != (self.is_current,) * 2:
            modifier.show_viewport = modifier.show_render = self.is_current
        for curve in uniform_curves.of(self._obj):
            if curve.mute == self.is_current:
                curve.mute = not self.is_current


def _is_unreadable(modifier: bpy.types.NodesModifier) -> bool:
    is_packed = modifier.bakes and modifier.bakes[0].bake_target == "PACKED"
    return bool(is_packed) and not compat.READS_PACKED_BAKES


def remove_modifier(modifier: bpy.types.NodesModifier) -> None:
    group: Any = modifier.node_group
    stores = [
        compat.modifier_input(modifier, item.identifier)
        for item in group.interface.items_tree
        if item.socket_type == "NodeSocketObject"
    ]
    is_its_own = not modifier.bakes
    modifiers.remove(modifier)
    for block in [block for store in stores if store for block in (store, store.data)] + [group] * is_its_own:
        discard(block)


def free(obj: bpy.types.Object) -> None:
    """Make the effect live again. Files on disk stay, as a saved .blend may still need them."""
    if modifier := modifiers.find(obj, bake_modifier.MARK):
        remove_modifier(modifier)
    uniform_curves.remove(obj)
    obj.pop(RECORD, None)

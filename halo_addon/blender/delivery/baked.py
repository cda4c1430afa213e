"""What a baked effect carries, and whether that still matches its settings."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import bpy
import numpy as np

from ...kernels.moment import Moment
from ..nodes import gate, modifiers, shading
from ..nodes.graph import Graph, Wire, new_tree
from . import bake_folders

MARK = "halo_fx_baked"
RECORD = "halo_fx_bake"  # on the object: "first", "last", "print", and "frames": a digest of each frame's inputs
FIRST, LAST, HAS_GEOMETRY, STATE = (f"Socket_{number}" for number in range(1, 5))
_UNBAKED = ("viewport_amount", "light_scene", "zone_size", "rain")


def bake_node(graph: Graph, geometry: Any) -> Any:
    bake = graph.node("GeometryNodeBake")
    if not bake.node.bake_items:
        bake.node.bake_items.new("GEOMETRY", "Geometry")
    graph.feed(bake.node.inputs[0], geometry)
    return bake[0]


def build_group() -> Any:
    """Outside its frames a Bake node would stand still, so there the gate decides again, as for a live effect."""
    graph = Graph(new_tree("Halo FX Bake", "Geometry"))
    sockets = {"Geometry": "Geometry", "First": "Float", "Last": "Float", "Has Geometry": "Bool", "State": "Int"}
    given, output = graph.interface(sockets, {"Geometry": "Geometry"})
    frame = graph.node("GeometryNodeInputSceneTime")["Frame"]
    outside = graph.math("LESS_THAN", frame, given["First"]) + graph.math("GREATER_THAN", frame, given["Last"])
    live = graph.node("GeometryNodeGroup", {0: given[0], "State": given["State"]}, node_tree=gate.group())[0]
    baked = graph.either(given["Has Geometry"], bake_node(graph, given[0]), given[0])
    graph.feed(output.inputs[0], graph.either(outside, live, baked))
    return graph.tree


def own_up_if_lost(group: Any) -> None:
    """A Bake node that finds no data passes its input on. Make that a sign, and not the frozen effect."""
    socket = next(node for node in group.nodes if node.bl_idname == "GeometryNodeBake").inputs[0]
    if (link := socket.links[0]).from_node.type == "GROUP_INPUT":
        graph = Graph(group)
        inputs = {0: Wire(graph, link.from_socket), "State": int(gate.State.FAILED)}
        graph.feed(socket, graph.node("GeometryNodeGroup", inputs, node_tree=gate.group())[0])
        graph.arrange()


def _crc(facts: Any) -> int:
    return zlib.crc32(repr(facts).encode()) >> 1


def fingerprint(live: Any, moment: Moment, animated: Mapping[str, Any]) -> int:
    """Of all that is the same at every frame: still settings, the curves of the others, and the source."""
    still = {name: value for name, value in moment.values._asdict().items() if name not in (*animated, *_UNBAKED)}
    source = live.source.digest(live.obj, moment) if live.source else None
    ramps = [shading.ramp_node(live.obj, each.name) for each in live.effect.gradients]
    colors = [node and shading.read_stops(node.color_ramp) for node in ramps] if still.get("extra_attributes") else None
    return _crc((still, sorted(animated.items()), round(moment.fps, 4), source, colors))


def frame_facts(moment: Moment) -> float:
    """A number that moves if a driver or the camera gives this frame other inputs."""
    numbers = [
        value
        for name, value in moment.values._asdict().items()
        if isinstance(value, int | float) and name not in _UNBAKED
    ]
    numbers += [part for row in moment.eye or () for part in row[:3]]
    return float(np.arctan(numbers) @ np.sqrt(np.arange(2, len(numbers) + 2)))


class Bake:
    """A live effect's view of its bake."""

    def __init__(self, live: Any, moment: Moment, animated: Mapping[str, Any]) -> None:
        record = live.obj[RECORD]
        self._obj, self.first, self.last = live.obj, record["first"], record["last"]
        self._facts: Sequence[float] = record["frames"][:]
        self.is_current = record["print"] == fingerprint(live, moment, animated) and not record.get("strayed")
        self.is_current = self.is_current and not live.delivery
        modifier = modifiers.find(live.obj, MARK)
        self.is_missing = bool(self.is_current and modifier and bake_folders.is_missing(modifier))
        self.is_current = self.is_current and not self.is_missing
        self._switch()

    def covers(self, moment: Moment) -> bool:
        """Whether the bake is what shows at this moment."""
        if not (self.is_current and self.first <= moment.frame <= self.last):
            return False
        at = moment.frame - self.first
        if at % 1 == 0 and not np.isnan(facts := self._facts[int(at)]) and abs(frame_facts(moment) - facts) > 1e-4:
            self._obj[RECORD]["strayed"], self.is_current = True, False
            self._switch()
        return self.is_current

    def _switch(self) -> None:
        modifier = modifiers.find(self._obj, MARK)
        self.is_current = self.is_current and modifier is not None
        if modifier and (modifier.show_viewport, modifier.show_render) != (self.is_current,) * 2:
            modifier.show_viewport = modifier.show_render = self.is_current
        self.use_curves(self.is_current)

    def use_curves(self, on: bool) -> None:
        for curve in uniform_curves(self._obj):
            if curve.mute == on:
                curve.mute = not on


def all_modifiers() -> list[Any]:
    found = (modifiers.find(obj, MARK) for obj in bpy.data.objects if RECORD in obj)
    return [modifier for modifier in found if modifier]


def uniform_curves(obj: Any) -> list[Any]:
    drivers = obj.animation_data.drivers if obj.animation_data else ()
    return [curve for curve in drivers if curve.data_path.startswith(f'["{shading.PREFIX}')]


def key_uniforms(obj: Any, frames: Sequence[float], samples: Sequence[Mapping[str, Any]]) -> None:
    """As drivers of the frame, which need no Python, and stay out of the user's action."""
    for name in samples[0]:
        for index, values in enumerate(np.array([sample[name] for sample in samples], float).T):
            steps = np.abs(np.diff(values))
            if not steps.any():
                continue
            curve = obj.driver_add(f'["{shading.PREFIX}{name}"]', index)
            curve.driver.type, curve.driver.expression, curve.extrapolation = "SCRIPTED", "frame", "CONSTANT"
            for modifier in curve.modifiers[:]:
                curve.modifiers.remove(modifier)
            points = curve.keyframe_points
            points.clear()
            points.add(len(frames))
            points.foreach_set("co", np.column_stack([frames, values]).astype(np.float32).ravel())
            # A phase that wraps round must not be blended back through its whole cycle.
            is_smooth = np.append(steps < 4 * np.median(steps[steps > 0]), True)
            points.foreach_set("interpolation", is_smooth.astype(np.int32))
            curve.update()


def free(obj: Any) -> None:
    """Make the effect live again. Files on disk stay, as a saved .blend may still need them."""
    modifiers.detach(obj, MARK)
    for curve in uniform_curves(obj):
        obj.animation_data.drivers.remove(curve)
    obj.pop(RECORD, None)

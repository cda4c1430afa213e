"""Builds Geometry Nodes peers, and checks that they do what they are compared with."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Object

from halo_addon.arrays import Array
from halo_addon.blender import compat, runtime
from halo_addon.blender.nodes.graph import Graph, Wire, new_tree
from halo_addon.core.effect import Values

from .timing import MILLION, attribute, fresh_scene, go_to, sized

FPS = 24


class Peer(Graph):
    """An object whose random numbers are stored once, as attributes, and whose modifier moves it."""

    def __init__(self, data: ID) -> None:
        super().__init__(new_tree("Peer", "Geometry"))
        given, self._output = self.interface({"Geometry": "Geometry"}, {"Geometry": "Geometry"})
        self.geometry = given[0]
        self.obj: Any = bpy.data.objects.new("Peer", data)
        self.obj.modifiers.new("Peer", "NODES").node_group = self.tree
        scene: Any = bpy.context.scene
        scene.collection.objects.link(self.obj)
        self.seconds = (self.node("GeometryNodeInputSceneTime")["Frame"] - 1) / FPS

    @classmethod
    def of_points(cls, count: int) -> "Peer":
        return cls(compat.new_cloud("Peer", count))

    def stored(self, values: Array) -> Wire:
        values = np.ascontiguousarray(values, np.float32)
        kind, field = ("FLOAT", "value") if values.ndim == 1 else ("FLOAT_VECTOR", "vector")
        stored = self.obj.data.attributes.new("stored", kind, "POINT")
        stored.data.foreach_set(field, values.ravel())
        return self.node("GeometryNodeInputNamedAttribute", {"Name": stored.name}, data_type=kind)[0]

    def moved(self, position: Wire, geometry: Wire | None = None) -> Wire:
        return self.node("GeometryNodeSetPosition", {0: geometry or self.geometry, "Position": position})[0]

    def finish(self, geometry: Wire) -> Object:
        self.feed(self._output.inputs[0], geometry)
        return self.obj

    def polar(self, radius: Wire, angle: Wire) -> tuple[Wire, Wire]:
        return radius * self.math("COSINE", angle), radius * self.math("SINE", angle)


def snapshot(obj: Object, frame: int) -> Array:
    go_to(frame)
    return attribute(obj, "position")


def seconds_at(frame: float) -> float:
    return (frame - 1) / FPS


def values_of(effect: Object) -> Values:
    return runtime.live_of(effect).reader.now().values


def same_as(expected: Array, frame: int, build: Callable[[], Object], tolerance: float = 0.01) -> None:
    error = np.quantile(np.abs(snapshot(build(), frame) - expected), 0.999)
    if error > tolerance:
        raise AssertionError(f"the peer is not the same effect: it is {error:.3g} units off")


def warm_up() -> None:
    """For its first seconds, a process's worker threads can share one core, which would flatter us."""
    fresh_scene()
    peer = Peer.of_points(count := sized(MILLION))
    peer.finish(peer.moved(peer.join(*peer.polar(peer.seconds, peer.stored(np.arange(count)) + peer.seconds), 0)))
    for frame in range(300):
        go_to(frame)

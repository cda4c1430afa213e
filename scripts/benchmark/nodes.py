"""Builds Geometry Nodes peers, and checks that they do what they are compared with."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from halo_addon.blender import compat
from halo_addon.blender.nodes.graph import Graph, Wire, new_tree

from .timing import fresh_scene, go_to, positions

FPS = 24


class Peer(Graph):
    """An object whose random numbers are stored once, as attributes, and whose modifier moves it."""

    def __init__(self, data: Any) -> None:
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

    def stored(self, values: Any) -> Wire:
        values = np.ascontiguousarray(values, np.float32)
        kind, field = ("FLOAT", "value") if values.ndim == 1 else ("FLOAT_VECTOR", "vector")
        attribute = self.obj.data.attributes.new("stored", kind, "POINT")
        attribute.data.foreach_set(field, values.ravel())
        return self.node("GeometryNodeInputNamedAttribute", {"Name": attribute.name}, data_type=kind)[0]

    def moved(self, position: Wire, geometry: Wire | None = None) -> Wire:
        return self.node("GeometryNodeSetPosition", {0: geometry or self.geometry, "Position": position})[0]

    def finish(self, geometry: Wire) -> Any:
        self.feed(self._output.inputs[0], geometry)
        return self.obj

    def polar(self, radius: Wire, angle: Wire) -> tuple[Wire, Wire]:
        return radius * self.math("COSINE", angle), radius * self.math("SINE", angle)


def snapshot(obj: Any, frame: int) -> Any:
    go_to(frame)
    return positions(obj)


def same_as(expected: Any, frame: int, build: Callable[[], Any], tolerance: float = 0.01) -> None:
    error = np.quantile(np.abs(snapshot(build(), frame) - expected), 0.999)
    if error > tolerance:
        raise AssertionError(f"the peer is not the same effect: it is {error:.3g} units off")


def warm_up() -> None:
    """For its first seconds, a process's worker threads can share one core, which would flatter us."""
    fresh_scene()
    peer = Peer.of_points(1_000_000)
    peer.finish(peer.moved(peer.join(*peer.polar(peer.seconds, peer.stored(np.arange(1_000_000)) + peer.seconds), 0)))
    for frame in range(300):
        go_to(frame)

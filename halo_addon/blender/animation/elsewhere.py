"""Has Blender evaluate an object at other frames, in a scene of our own, while the user's scene stays where it is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ...arrays import Array

_HANDLERS = ("frame_change_pre", "frame_change_post", "depsgraph_update_pre", "depsgraph_update_post")


@contextmanager
def visiting(fps: float) -> Iterator[tuple[Any, Callable[[float], Depsgraph]]]:
    """Yields the scene's only object, and a way to a frame. Blender evaluates just what that object comes to need."""
    scene: Any = bpy.data.scenes.new(".Halo FX Past")
    mesh = bpy.data.meshes.new(scene.name)
    probe = bpy.data.objects.new(scene.name, mesh)

    def visit(frame: float) -> Depsgraph:
        scene.frame_set(int(frame // 1), subframe=frame % 1)
        return scene.view_layers[0].depsgraph

    try:
        scene.collection.objects.link(probe)
        scene.render.fps = max(round(fps), 1)
        scene.render.fps_base = scene.render.fps / fps
        with _unheard():
            yield probe, visit
    finally:
        bpy.data.batch_remove([scene, probe, mesh])


def matrices(obj: Object, fps: float, frames: Array) -> Array:
    with visiting(fps) as (probe, visit):
        probe.constraints.new("COPY_TRANSFORMS").target = obj
        found = [[row[:] for row in probe.evaluated_get(visit(frame)).matrix_world] for frame in frames.tolist()]
    return np.array(found)[:, :3]


@contextmanager
def _unheard() -> Iterator[None]:
    """No handler, ours or another add-on's, may take our scene's frames for the user's."""
    lists = [getattr(bpy.app.handlers, name) for name in _HANDLERS]
    kept = [each[:] for each in lists]
    for each in lists:
        each.clear()
    try:
        yield
    finally:
        for each, handlers in zip(lists, kept, strict=True):
            each[:] = handlers

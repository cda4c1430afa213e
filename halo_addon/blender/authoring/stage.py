"""A shot for a preset: a dark sky, a camera that fits the effect, and glow."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from .. import compat, runtime, working_space
from ..attributes import read_attribute
from ..context import fps_of
from ..nodes import glow
from ..nodes.graph import Graph

FPS = 24
PLAIN_VIEWS = ("Standard", "Un-tone-mapped")  # in Blender's OCIO config, and in those of ACES
MARGIN = 1.16
FIT_POINTS = 5_000
STRAYS = 0.2  # percent of the points, on each side, that may fall outside the picture


def empty_scene(stage: Mapping[str, Any]) -> Any:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene: Any = bpy.context.scene
    scene.render.fps, scene.frame_end = FPS, max(round(stage["seconds"] * FPS), 1)
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = 1280, 720
    scene.render.use_persistent_data = True
    scene.render.dither_intensity = 0.5
    scene.render.compositor_device = "CPU"  # a farm may have no GPU
    # Light that is only added has no noise to remove, and a denoiser would smear it.
    scene.cycles.samples, scene.cycles.use_denoising, scene.eevee.taa_render_samples = 16, False, 16
    scene.cycles.use_adaptive_sampling = False
    scene.cycles.filter_width = scene.render.filter_size = 1.3
    scene.world = bpy.data.worlds.new("Night")
    sky = Graph(compat.use_nodes(scene.world))
    sky.tree.nodes.clear()
    sky.node(
        "ShaderNodeOutputWorld",
        {0: sky.node("ShaderNodeBackground", {0: (*working_space.to_scene(stage["sky"]), 1)})[0]},
    )
    _use_plain_view(scene.view_settings)
    if stage["glow"]:
        glow.add(scene, stage["glow"])
    return scene


def _use_plain_view(settings: bpy.types.ColorManagedViewSettings) -> None:
    """An OCIO config that has no such view keeps its own default."""
    for name in PLAIN_VIEWS:
        with suppress(TypeError):  # Blender does not list a config's views
            settings.view_transform = name  # pyright: ignore
            return


def poster_frame(scene: Any, stage: Mapping[str, Any]) -> int:
    return scene.frame_start + round(stage["poster"] * fps_of(scene))


def aim_camera(scene: Any, stage: Mapping[str, Any], subjects: Sequence[Any], frames: Sequence[float]) -> None:
    """Add a camera that sees all that the subjects do at those frames."""
    lens: Any = bpy.data.cameras.new("Camera")
    lens.lens = stage["lens"]
    camera = scene.camera = bpy.data.objects.new("Camera", lens)
    scene.collection.objects.link(camera)
    turn = Matrix.Rotation(math.radians(90 - stage["elevation"]), 3, "X") @ Matrix.Rotation(
        math.radians(stage["roll"]), 3, "Z"
    )
    camera.matrix_world = Matrix.Translation(turn @ Vector((0, 0, 1000))) @ turn.to_4x4()
    points = _visited(scene, subjects, frames) @ np.array(turn)  # in the camera's axes

    size = np.array([scene.render.resolution_x, scene.render.resolution_y])
    slopes = size / size.max() * lens.sensor_width / 2 / lens.lens / MARGIN
    # Slide each side of the view's pyramid in until it touches the points.
    high = np.percentile(points[:, :2] + points[:, 2:] * slopes, 100 - STRAYS, axis=0)
    low = np.percentile(points[:, :2] - points[:, 2:] * slopes, STRAYS, axis=0)
    distance = float(((high - low) / 2 / slopes).max())
    # Zooming moves in on the middle of the subject.
    middle, fitted = (points.min(axis=0) + points.max(axis=0)) / 2, np.append((high + low) / 2, distance)
    camera.location = turn @ Vector((middle + (fitted - middle) / stage["zoom"] ** np.array([3, 3, 1])).tolist())
    depth = max(distance - float(points[:, 2].min()), 0.1)
    lens.clip_start, lens.clip_end = depth / 1000, depth * 10


def _visited(scene: Any, subjects: Sequence[Any], frames: Sequence[float]) -> Any:
    found = []
    for frame in frames:
        scene.frame_set(round(frame))
        runtime.raise_errors(scene)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        for obj in subjects:
            attributes = obj.evaluated_get(depsgraph).data.attributes
            points = attributes.get("position") and read_attribute(attributes["position"])
            if points is None or not len(points):
                continue
            if "born" in attributes:  # a rocket may come from outside the picture
                points = points[read_attribute(attributes["born"]) >= 0]
            matrix = np.array(obj.matrix_world)
            found.append(points[:: len(points) // FIT_POINTS | 1] @ matrix[:3, :3].T + matrix[:3, 3])
    points = np.concatenate(found) if found else np.zeros((1, 3))
    return points if np.ptp(points, axis=0).max() > 1e-4 else points[0] + np.array([[-1, -1, -1], [1, 1, 1]])

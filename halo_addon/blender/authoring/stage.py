"""A shot for an effect: a dark sky, a camera that fits the effect, and glow."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene, World
from mathutils import Matrix, Vector

from ...arrays import Array
from ...core.color import RGB
from ...core.errors import HaloError
from ...core.settings import defaults
from ...effects import features, presets
from .. import compat, runtime, working_space
from ..attributes import read_attribute
from ..context import fps_of
from ..nodes import glow
from ..nodes.graph import Graph
from ..shows import handle as handles
from ..shows import placing
from . import show

Stage = Mapping[str, Any]  # the values of presets.STAGE

FPS, SIZE = 24, (1280, 720)
PLAIN_VIEWS = ("Standard", "Un-tone-mapped")  # in Blender's OCIO config, and in those of ACES
MARGIN = 1.16
FIT_POINTS, FIT_FRAMES = 5_000, 24
STRAYS = 0.2  # percent of the points, on each side, that may fall outside the picture
# From these heights on, glow looks the same at a part of the resolution, and is several times as fast.
HALF_GLOW, QUARTER_GLOW = 720, 1080
MARK = "halo_fx_stage"  # on the camera and the world that we add
OWN_WORLD = "halo_fx_own_world"  # on a scene: the world that it had, which Blender would not save without a user


def add(scene: Scene, effects: Sequence[Object]) -> Object:
    """Make a camera and a sky of ours the scene's active ones, and add glow. Returns the camera."""
    effects = handles.as_shells(effects)
    if not effects:
        raise HaloError("There is no effect to stage.")
    played = [effect for effect in effects if not handles.find(effect)] or effects[:1]
    stages, in_scene = [_stage_of(effect) for effect in played], set(scene.objects)
    for effect in effects:
        if effect not in in_scene:
            raise HaloError(f"{effect.name!r} is not in the scene {scene.name!r}.")
    stage = stages[0]
    if len(effects) > 1 or runtime.live_of(effects[0]).effect.can(features.HITS):  # not what the zoom was chosen for
        stage = {**stage, "zoom": 1}
    frames = [frame for pair in zip(played, stages, strict=True) for frame in frames_to_fit(scene, *pair)]
    camera = aim_camera(scene, stage, effects, frames)
    _add_sky_and_glow(scene, stage)
    return camera


def _stage_of(obj: Object) -> Stage:
    """That of the preset that the effect is most like, as it may have been changed in any way since."""
    live = runtime.live_of(obj)
    values = live.reader.read(obj)._asdict()

    def differences(preset: presets.Preset) -> int:
        theirs = live.effect.complete(preset.settings)
        numbers = [name for name, value in values.items() if isinstance(value, int | float) and name in theirs]
        return sum(not math.isclose(values[name], theirs[name], rel_tol=1e-4) for name in numbers)

    alike = [preset for preset in map(presets.load, presets.catalogue()) if preset.effect is live.effect]
    return min(alike, key=differences).stage if alike else defaults(presets.STAGE)


def empty_scene(stage: Stage, size: tuple[int, int] | None = None) -> Scene:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene: Any = bpy.context.scene
    scene.render.fps, scene.frame_end = FPS, max(round(stage["seconds"] * FPS), 1)
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = size or SIZE
    scene.render.use_persistent_data = True
    scene.render.dither_intensity = 0.5
    scene.render.compositor_device = "CPU"  # a farm may have no GPU
    # Light that is only added has no noise to remove, and a denoiser would smear it.
    scene.cycles.samples, scene.cycles.use_denoising, scene.eevee.taa_render_samples = 16, False, 16
    scene.cycles.use_adaptive_sampling = False
    _use_plain_view(scene.view_settings)
    _add_sky_and_glow(scene, stage)
    return scene


def _add_sky_and_glow(scene: Scene, stage: Stage) -> None:
    """Those that are there already keep what the user has made of them."""
    if not (scene.world and MARK in scene.world):
        if scene.world:
            scene[OWN_WORLD] = scene.world
        scene.world = _sky(stage["sky"])
    if stage["glow"] and not (compat.is_compositing(scene) and glow.NODE in compat.compositing_tree(scene).nodes):
        glow.add(scene, stage["glow"])
        if (side := min(scene.render.resolution_x, scene.render.resolution_y)) >= HALF_GLOW:
            compat.coarsen_bloom(compat.compositing_tree(scene).nodes[glow.NODE], quarter=side >= QUARTER_GLOW)


def _sky(color: RGB) -> World:
    if found := next((world for world in bpy.data.worlds if world.get(MARK) == repr(color)), None):
        return found
    world = bpy.data.worlds.new("Night")
    world[MARK], world.color = repr(color), working_space.to_scene(color)
    graph = Graph(compat.use_nodes(world))
    graph.tree.nodes.clear()
    graph.node("ShaderNodeOutputWorld", {0: graph.node("ShaderNodeBackground", {0: (*world.color[:], 1)})[0]})
    graph.arrange()
    return world


def _use_plain_view(settings: bpy.types.ColorManagedViewSettings) -> None:
    """An OCIO config that has no such view keeps its own default."""
    for name in PLAIN_VIEWS:
        with suppress(TypeError):  # Blender does not list a config's views
            settings.view_transform = name  # pyright: ignore
            return


def poster_frame(scene: Scene, effect: Object, stage: Stage) -> int:
    """The frame that shows the effect best. That of a burst follows the burst."""
    live, fps = runtime.live_of(effect), fps_of(scene)
    delay = live.reader.now().start - scene.frame_start - stage["cue"] * fps if live.effect.lifespan else 0
    return scene.frame_start + round(stage["poster"] * fps) + round(delay)


def frames_to_fit(scene: Scene, effect: Object, stage: Stage) -> list[float]:
    poster = poster_frame(scene, effect, stage)
    if runtime.live_of(effect).effect.lifespan:  # the last embers may leave the picture
        return [*np.linspace(poster, (2 * poster + show.last_frame(scene, [effect])) / 3, 3), poster]
    return [*np.linspace(scene.frame_start, scene.frame_end, 8), poster]


def aim_camera(
    scene: Scene, stage: Stage, subjects: Sequence[Object], frames: Sequence[float], crop: bool = False
) -> Object:
    """Have our camera see all that the subjects do at those frames.

    With `crop`, a picture of any shape is cut out of the usual one, and so shows nothing that lies outside that.
    """
    turn = Matrix.Rotation(math.radians(90 - stage["elevation"]), 3, "X") @ Matrix.Rotation(
        math.radians(stage["roll"]), 3, "Z"
    )
    points = _visited(scene, subjects, frames) @ np.array(turn)  # in the camera's axes
    camera = scene.camera = _camera(scene)
    lens: Any = camera.data
    lens.lens, render = stage["lens"], scene.render
    size = np.array([render.resolution_x * render.pixel_aspect_x, render.resolution_y * render.pixel_aspect_y])
    shape, usual = size / size.max(), np.array(SIZE) / max(SIZE)
    slopes = (usual if crop else shape) * lens.sensor_width / 2 / lens.lens / MARGIN
    lens.lens *= (shape / usual).max() if crop else 1
    # Slide each side of the view's pyramid in until it touches the points.
    high = np.percentile(points[:, :2] + points[:, 2:] * slopes, 100 - STRAYS, axis=0)
    low = np.percentile(points[:, :2] - points[:, 2:] * slopes, STRAYS, axis=0)
    distance = float(((high - low) / 2 / slopes).max())
    # Zooming moves in on the middle of the subject.
    middle, fitted = (points.min(axis=0) + points.max(axis=0)) / 2, np.append((high + low) / 2, distance)
    place = Vector((middle + (fitted - middle) / stage["zoom"] ** np.array([3, 3, 1])).tolist())
    camera.matrix_world = turn.to_4x4() @ Matrix.Translation(place)
    depth = max(distance - float(points[:, 2].min()), 0.1)
    lens.clip_start, lens.clip_end = depth / 1000, depth * 10
    return camera


def _camera(scene: Scene) -> Object:
    ours = [obj for obj in (scene.camera, *scene.objects) if obj and MARK in obj and obj.is_editable]
    if ours:
        return ours[0]
    camera = bpy.data.objects.new("Stage Camera", bpy.data.cameras.new("Stage Camera"))
    camera[MARK] = True
    scene.collection.objects.link(camera)
    return camera


def _visited(scene: Scene, subjects: Sequence[Object], frames: Sequence[float]) -> Array:
    """A show's cues say where its shells will be, so it need not be played."""
    playhead, subframe = scene.frame_current, scene.frame_subframe
    bpy.context.evaluated_depsgraph_get()
    runtime.raise_errors(scene)
    found = [np.array(placing.outline(obj)) for obj in subjects if handles.find(obj)]
    if not (subjects := [obj for obj in subjects if not handles.find(obj)]):
        return np.concatenate(found)
    try:
        for frame in np.array(frames)[np.linspace(0, len(frames) - 1, min(len(frames), FIT_FRAMES), dtype=int)]:
            scene.frame_set(round(frame))
            runtime.raise_errors(scene)
            depsgraph = bpy.context.evaluated_depsgraph_get()
            found += [_some_points(obj.evaluated_get(depsgraph)) for obj in subjects]
    finally:
        scene.frame_set(playhead, subframe=subframe)
    points = np.concatenate(found)
    if not len(points):
        points = np.array([obj.matrix_world.translation for obj in subjects])
    return points if np.ptp(points, axis=0).max() > 1e-4 else points[0] + np.array([[-1, -1, -1], [1, 1, 1]])


def _some_points(evaluated: Object) -> Array:
    data: Any = evaluated.data
    position = data.attributes.get("position")
    points = read_attribute(position) if position else np.zeros((0, 3))
    if "born" in data.attributes:  # a rocket may come from outside the picture
        points = points[read_attribute(data.attributes["born"]) >= 0]
    elif "age" in data.attributes and "radius" in data.attributes:  # an emitter's spare points wait at its origin
        points = points[read_attribute(data.attributes["radius"]) > 0]
    elif "gone" in data.attributes:  # and what has dissolved may blow out of it
        points = points[read_attribute(data.attributes["gone"]) == 0]
    matrix = np.array(evaluated.matrix_world)
    return points[:: len(points) // FIT_POINTS | 1] @ matrix[:3, :3].T + matrix[:3, 3]

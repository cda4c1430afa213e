"""Helpers that the tests share."""

import os
import subprocess
import sys
import wave
from pathlib import Path

import bpy
import numpy as np

from halo_addon import api, kernels
from halo_addon.blender import compat, runtime
from halo_addon.effects import EFFECTS
from halo_addon.kernels.canvas import Canvas
from halo_addon.kernels.history import History, Track
from halo_addon.kernels.moment import Moment

ROOT = Path(__file__).resolve().parents[1]
FPS = 24
HALOS = ("gaussian", "drift", "gather")
ENGINES = ("CYCLES", compat.EEVEE)


class Bench:
    """A kernel with no Blender, asked for by the second."""

    def __init__(self, kind, flips=(), source=None, share=1.0, tracks=None, **settings):
        effect = EFFECTS[kind]
        self.values = effect.values(effect.complete(settings))
        self.kernel = kernels.build(effect, self.values, share, source)
        self.canvas = Canvas(self.kernel.count)
        frames = [seconds * FPS for seconds in flips]
        hover = Track(
            lambda frame: sum(flip <= frame for flip in frames) % 2 == 1,
            min(frames, default=0) - 1,
            max(frames, default=0),
        )
        self.history = History(({"hover": hover} if flips else {}) | (tracks or {}))

    def moment(self, seconds):
        return Moment(self.values, 0, 0, FPS, self.history).at(seconds * FPS)

    def at(self, seconds, name="position"):
        self.kernel.draw(self.moment(seconds), self.canvas)
        return self.canvas[name].copy()

    def radii(self, seconds):
        return np.hypot(*self.at(seconds).T[:2]).astype(float)


def go_to(frame):
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)


def attribute(obj, name="position", frame=None):
    """An attribute of the evaluated geometry."""
    if frame is not None:
        go_to(frame)
    found = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.attributes.get(name)
    if found is None:
        return np.zeros((0, 3) if name == "position" else 0, np.float32)
    field, width = {
        "FLOAT": ("value", 1),
        "FLOAT_VECTOR": ("vector", 3),
        "FLOAT_COLOR": ("color", 4),
        "BYTE_COLOR": ("color", 4),
    }[found.data_type]
    values = np.empty(len(found.data) * width, np.float32)
    found.data.foreach_get(field, values)
    return values if width == 1 else values.reshape(-1, width)


def points(obj, frame=None):
    found = attribute(obj, "position", frame)
    assert not runtime.live_of(obj).error
    return found


def radii(obj, frame=None):
    return np.hypot(*points(obj, frame).T[:2])


def curves(obj):
    return compat.curves(obj.animation_data.action, obj.animation_data)


def key(obj, name, values, interpolation=None):
    settings = api.settings(obj)
    for frame, value in values.items():
        setattr(settings, name, value)
        settings.keyframe_insert(name, frame=frame)
    curve = curves(obj).find(settings.path_from_id(name))
    for point in curve.keyframe_points if interpolation else ():
        point.interpolation = interpolation
    return curve


def census():
    """The names of all data-blocks."""
    kinds = [each.identifier for each in bpy.data.bl_rna.properties if each.type == "COLLECTION"]
    return {kind: sorted(block.name for block in getattr(bpy.data, kind)) for kind in kinds if kind != "all_ids"}


def studio(width, size=128, view="TOP", engine="CYCLES", samples=8):
    """A black scene under an orthographic camera that sees `width` units."""
    scene = bpy.context.scene
    camera = scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    camera.data.type, camera.data.ortho_scale = "ORTHO", width
    camera.location, camera.rotation_euler = (
        ((0, 0, 50), (0, 0, 0)) if view == "TOP" else ((0, -50, 0), (np.pi / 2, 0, 0))
    )
    scene.render.resolution_x = scene.render.resolution_y = size
    scene.render.engine = engine
    scene.cycles.samples = scene.eevee.taa_render_samples = samples
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.view_settings.view_transform = "Standard"
    return scene


def read_picture(path):
    """Rows from the bottom up, as Blender holds them."""
    image = bpy.data.images.load(str(path))
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    width, height = image.size
    bpy.data.images.remove(image)
    return pixels.reshape(height, width, 4)[..., :3]


def render(folder, frame=None, running=True):
    """The scene's light, linear."""
    scene = bpy.context.scene
    if frame is not None:
        go_to(frame)
    compat.set_output_format(scene.render.image_settings, "OPEN_EXR")
    scene.render.filepath = str(folder / "render.exr")
    bpy.ops.render.render(write_still=True)
    assert not (running and runtime.errors(scene))
    return read_picture(scene.render.filepath)


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    return path


def reopen(path):
    bpy.ops.wm.open_mainfile(filepath=str(save(path)))
    return bpy.context.scene


def python(*arguments, cwd=None):
    """Run a fresh process."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join((str(ROOT), str(ROOT / "tests")))}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=600)


def halo(*arguments, cwd=None):
    return python("-m", "halo_addon.command.standalone", *arguments, cwd=cwd)


def drum_track(bpm, seconds=16, noise=0.05, seed=0, silent=(), hats=False, rate=22_050):
    """Kick drums over noise, and the seconds at which they fall. `silent` is (from, to) pairs."""
    random = np.random.default_rng(seed)
    samples, time = random.normal(0, noise, seconds * rate), np.arange(rate // 8) / rate
    kick = np.sin(2 * np.pi * (55 * time + 2.5 * (1 - np.exp(-40 * time)))) * np.exp(-28 * time)
    times = np.arange(random.uniform(0.3, 0.9), seconds - 0.7, 60 / bpm)
    for at in times:
        samples[round(at * rate) :][: len(kick)] += kick * random.uniform(0.45, 0.8)
        if hats:
            hiss = np.diff(random.normal(0, 0.12, len(time) + 1)) * np.exp(-90 * time)
            samples[round((at + 30 / bpm) * rate) :][: len(kick)] += hiss
    for start, end in silent:
        samples[round(start * rate) : round(end * rate)] = 0
        times = times[(times < start) | (times >= end)]
    return samples.astype(np.float32), times


def write_sound(path, samples, rate=22_050, channels=1):
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, 2, rate, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").repeat(channels).tobytes())
    return path

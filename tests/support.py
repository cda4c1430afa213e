"""Helpers that the tests share."""

import os
import subprocess
import sys
import wave
from pathlib import Path

import bpy
import numpy as np

from halo_addon import api
from halo_addon.blender import compat, runtime
from halo_addon.effects.catalogue import EFFECTS
from halo_addon.kernels import compose
from halo_addon.kernels.canvas import Canvas
from halo_addon.timeline.history import History, Track
from halo_addon.timeline.moment import Moment

ROOT = Path(__file__).resolve().parents[1]
FPS = 24
HALOS = ("gaussian", "drift", "gather")
ENGINES = ("CYCLES", compat.EEVEE)


class Bench:
    """A kernel with no Blender, asked for by the second."""

    def __init__(self, kind, flips=(), source=None, share=1.0, tracks=None, **settings):
        self.effect = effect = EFFECTS[kind]
        self.values = effect.values(effect.complete(settings))
        self.kernel = compose.build(effect, self.values, share, source)
        self.own = self.kernel
        while hasattr(self.own, "kernel"):  # the effect's own, inside those for its features
            self.own = self.own.kernel
        self.canvas = Canvas(self.kernel.count)
        frames = [seconds * FPS for seconds in flips]
        hover = Track(
            lambda frame: sum(flip <= frame for flip in frames) % 2 == 1,
            min(frames, default=0) - 1,
            max(frames, default=0),
        )
        self.history = History(({"hover": hover} if flips else {}) | (tracks or {}))

    def moment(self, seconds):
        return Moment.of(self.effect, self.values, 0, FPS, self.history)._replace(start=0).at(seconds * FPS)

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
        "FLOAT2": ("vector", 2),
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


def keyed(owner, path, values, interpolation="BEZIER"):
    """Key any property. Returns its owner."""
    for frame, value in values.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)
    for point in (point for curve in curves(owner.id_data) for point in curve.keyframe_points):
        point.interpolation = interpolation
    return owner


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


def blurred(picture):
    """By a Gaussian with a deviation of 2 pixels."""
    weights = np.exp(-(np.arange(-6, 7) ** 2) / 8)
    for axis in (0, 1):
        picture = np.apply_along_axis(np.convolve, axis, picture, weights / weights.sum(), "same")
    return picture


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


FRAME = 12


def add_family(family):
    """One effect of each family, in full motion at FRAME, within 11 units of the origin."""
    if family == "ripple":
        bpy.ops.mesh.primitive_plane_add(size=20)
        obj = api.add("ripple/classic", target=bpy.context.object)
        api.hit(obj, (1, 2, 0), frame=4)
        return obj
    preset, settings = {
        "halo": ("halo/gather", {"count": 300, "particle_size": 0.8, "orbit_speed": 20, "twinkle": 0.6}),
        "sea": (
            "sea/classic",
            {"rows": 20, "columns": 20, "spacing": 1, "particle_size": 0.9, "wave_size": 5, "speed": 9},
        ),
        "form": (
            "form/classic",
            {"shape": {"text": "O"}, "shape_size": 18, "upright": False, "count": 200, "fill": 4, "spin": 40}
            | {"morph_to": [{"built_in": "STAR", "spin": 25}], "morph": 0.4, "dissolve": 0.2, "dissolve_roughness": 0},
        ),
        "picture": ("firework/picture", {"burst_frame": 6, "size": 16, "columns": 24}),
        "shell": ("firework/ring", {"burst_frame": 5, "size": 18, "particle_size": 0.6, "trail_steps": 3}),
        "shockwave": ("shockwave/nova", {"burst_frame": 1, "sparks": 40, "particle_size": 0.4}),
    }[family]
    obj = api.add(preset, **settings)
    obj.rotation_euler.x = -np.pi / 2 if family in ("picture", "shell") else 0
    return obj


FAMILIES = ("halo", "form", "sea", "picture", "shell", "shockwave", "ripple")


# Renders frames of a .blend in a Blender that has no add-on and runs no scripts.
BARE = """
import sys, bpy
from support import render, np, Path
for blend in sys.argv[2:]:
    bpy.ops.wm.open_mainfile(filepath=blend, use_scripts=False)
    assert not hasattr(bpy.types.Object, "halo_fx")
    np.save(blend, [render(Path(blend).parent, int(frame), False) for frame in sys.argv[1].split(",")])
"""


def without_the_add_on(blends, *frames):
    done = python("-c", BARE, ",".join(map(str, frames)), *blends)
    assert done.returncode == 0, done.stderr
    return [np.load(f"{blend}.npy") for blend in blends]


def is_a_warning(picture):
    return ((picture[..., 0] > 0.2) & (picture[..., 2] > 0.2) & (picture[..., 1] < 0.2 * picture[..., 0])).sum() > 5


def emitting(name, color):
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    nodes = material.node_tree.nodes
    emission = nodes.new("ShaderNodeEmission")
    emission.inputs[0].default_value = (*color, 1)
    material.node_tree.links.new(emission.outputs[0], nodes["Material Output"].inputs[0])
    return material


def plane(cuts=0, color=(0, 0, 0)):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=cuts + 1, y_subdivisions=cuts + 1, calc_uvs=False)
    bpy.context.object.data.materials.append(emitting("Own", color))
    return bpy.context.object


def flying(start, end, frames, size):
    bpy.ops.mesh.primitive_ico_sphere_add(radius=size / 2, subdivisions=3)
    ball = bpy.context.object
    for frame, ball.location in zip(frames, (start, end), strict=True):
        ball.keyframe_insert("location", frame=frame)
    for curve in curves(ball):
        curve.keyframe_points[0].interpolation = "LINEAR"
    return ball


def select(obj):
    bpy.ops.object.select_all(action="DESELECT")
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj


SMALL = ("--size", "64x36", "--samples", "1")


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())

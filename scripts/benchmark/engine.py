"""Rendering with our own engine at 1080p, beside Cycles and EEVEE at 16 samples."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from halo_addon import api
from halo_addon.blender import compat, runtime
from halo_addon.blender.authoring import library
from halo_addon.blender.context import current_context
from halo_addon.blender.nodes.graph import Graph
from halo_addon.command import shot
from halo_addon.command.terminal import hushed
from halo_addon.effects import features

from . import ripples
from .timing import MILLION, OPTIONS, ROUNDS, faster, go_to, ms, once, report, sized, within

OURS, SAMPLES = "HALO_FX", 16
ONE_OF_EACH = ("halo/gaussian", "sea/classic", "firework/peony", "shockwave/classic")  # the plainest of each family
FLOORS = {"plain": 0.5, "mirror": 0.0}  # their roughness
TINY = 5  # percent of the full size
SAMPLED_FRAMES = 3  # of a movie, that Cycles renders


def full_size() -> tuple[int, int]:
    return (192, 108) if OPTIONS.quick else (1920, 1080)


def staged(preset: str, **settings: object) -> tuple[Any, Object]:
    """The scene that `halo render` makes, at the frame of its still, with no glow."""
    with hushed():
        scene: Any = shot.from_preset(library.load(preset), settings, full_size())
    scene.render.use_compositing = False
    return scene, runtime.lives()[0].obj


def time_render(engine: str, rounds: int = 1, samples: int = SAMPLES, percentage: int = 100) -> float:
    """Milliseconds for one frame of an animation: a tiny render of the frame before has compiled the shaders."""
    scene: Any = bpy.context.scene
    scene.render.engine, frame, times = engine, scene.frame_current, []
    scene.cycles.samples = scene.eevee.taa_render_samples = samples
    with hushed():
        for _ in range(rounds):
            for at, scene.render.resolution_percentage in ((frame - 1, min(TINY, percentage)), (frame, percentage)):
                go_to(at)
                times.append(once(bpy.ops.render.render))
    runtime.raise_errors(scene)
    return statistics.median(times[1::2])


def mean_light() -> float:
    """The mean of the last render, above its darkest part."""
    scene: Any = bpy.context.scene
    scene.render.image_settings.file_format = "OPEN_EXR"
    with tempfile.TemporaryDirectory() as folder, hushed():
        bpy.data.images["Render Result"].save_render(path := str(Path(folder, "render.exr")))
        image: Any = bpy.data.images.load(path)
        image.pixels.foreach_get(pixels := np.empty(len(image.pixels), np.float32))
    bpy.data.images.remove(image)
    grey = pixels.reshape(-1, 4)[:, :3].mean(axis=1)
    return float(grey.mean() - np.quantile(grey, 0.01))


def make_opaque(scene: Scene, effect: Object) -> None:
    """Leaves the points where they were last rendered, in one flat colour."""
    given: Any = effect.data
    data, material = given.copy(), bpy.data.materials.new("Opaque")
    api.remove(effect)
    material.cycles.emission_sampling = "NONE"  # pyright: ignore
    graph = Graph(compat.use_nodes(material))
    graph.tree.nodes.clear()
    graph.node("ShaderNodeOutputMaterial", {0: graph.node("ShaderNodeEmission")[0]})
    data.materials[0] = material
    scene.collection.objects.link(bpy.data.objects.new("Opaque", data))


def report_still(preset: str, ours: float, peers: Mapping[str, float], share: float) -> float:
    """`share` is our light beside Cycles'. Returns the faster peer's time."""
    name, peer = min(peers.items(), key=lambda each: each[1])
    is_same = 0.8 < share < 1.25  # or an empty picture would win
    result = f"{peer / ours:.0f}× as fast" + ("" if is_same else f", but with {share:.0%} of the light")
    report(f"Render {preset}", ms(ours), f"{name}, {ms(peer)}", result, "≥ 100×", is_same and peer / ours >= 100)
    return peer


def report_means(times: Mapping[str, tuple[float, float, float]], list_opaque: bool) -> None:
    """For each preset: our time, the faster peer's, and that of opaque points."""
    ours, peer, opaque = map(statistics.geometric_mean, zip(*times.values(), strict=True))
    faster(f"Render those {len(times)}, geometric mean", ours, peer, 250)
    for preset, (its_own, _, its_opaque) in times.items() if list_opaque else ():
        faster(f"Render {preset}, beside plain opaque points in Cycles", its_own, its_opaque)
    faster(f"Render those {len(times)}, beside plain opaque points in Cycles", ours, opaque)


def report_movies(time_movie: Callable[[str], tuple[float, float]], presets: Sequence[str]) -> None:
    times = []
    for preset in presets:
        times.append(time_movie(preset))
        faster(f"`halo render {preset} -o x.mp4`, a frame, beside `--engine cycles`", *times[-1])
    ours, peer = map(statistics.geometric_mean, zip(*times, strict=True))
    faster(f"`halo render` of those {len(presets)}, geometric mean", ours, peer, 50)


def of_particles(presets: Sequence[str]) -> list[str]:
    return [name for name in presets if library.load(name).effect.can(features.PARTICLES)]


def sampled(frames: range) -> list[int]:
    return [frames[len(frames) * (2 * number + 1) // (2 * SAMPLED_FRAMES)] for number in range(SAMPLED_FRAMES)]


def _still(preset: str) -> tuple[float, float, float]:
    scene, effect = staged(preset)
    ours, our_light = time_render(OURS, ROUNDS), mean_light()
    peers = {"EEVEE": time_render(compat.EEVEE), "Cycles": time_render("CYCLES")}
    peer = report_still(preset, ours, peers, our_light / mean_light())
    make_opaque(scene, effect)
    return ours, peer, time_render("CYCLES")


def _tenfold() -> None:
    def render(count: int, rounds: int) -> float:
        staged(ONE_OF_EACH[0], count=count)
        return time_render(OURS, rounds)

    count = sized(MILLION)
    case = f"Render {ONE_OF_EACH[0]}, {10 * count:,} points beside {count:,}"
    within(case, render(10 * count, 1), render(count, ROUNDS), 12)


def time_command(preset: str, size: tuple[int, int], *options: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "halo_addon.command.standalone", "render", preset, *options]
        command += ["--size", "{}x{}".format(*size), "-o", str(Path(folder, "x.mp4"))]
        return once(lambda: subprocess.run(command, check=True, capture_output=True))


def _movie(preset: str) -> tuple[float, float]:
    """A frame's share of the whole command. Cycles would take an hour, so it renders a few, spread over the shot."""

    def in_cycles(frame: int, size: tuple[int, int]) -> float:
        return time_command(preset, size, "--engine", "cycles", "--frames", str(frame))

    scene = staged(preset)[0]
    frames = range(scene.frame_start, scene.frame_end + 1)
    start_up = in_cycles(frames[0], (16, 16))
    peer = statistics.mean(in_cycles(frame, full_size()) for frame in sampled(frames)) - start_up
    return time_command(preset, full_size()) / len(frames), peer + start_up / len(frames)


def _ripples() -> None:
    def render(engine: str, rounds: int) -> float:
        scene: Any = bpy.context.scene
        shot.set_size(scene, full_size())
        return time_render(engine, rounds)

    ripples.build_peer("plane", 1.0)
    peer = render("CYCLES", 1)
    for hits, target in ((20, 10), (256, 1)):
        ripples.build_ours("plane", hits, 1.0)
        faster(f"Render {hits} live ripples, beside a material of 20 in Cycles", render(OURS, ROUNDS), peer, target)


def _light_pass(floor: str) -> None:
    scene, galaxy = staged("halo/galaxy")
    radius = api.settings(galaxy).outer_radius
    scene.render.use_compositing = True
    api.glow(0)
    bpy.ops.mesh.primitive_plane_add(size=100 * radius, location=(0, 0, -0.4 * radius))
    material: Any = bpy.data.materials.new("Floor")
    material.use_nodes = True
    material.node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value = FLOORS[floor]
    current_context().object.data.materials.append(material)
    for x, y in ((-0.6, 0.3), (0.1, -0.6), (0.7, 0.5)):
        bpy.ops.mesh.primitive_monkey_add(size=0.4 * radius, location=(x * radius, y * radius, -0.1 * radius))
    bpy.ops.object.light_add(type="SUN", rotation=(0.6, 0.3, 0))
    scene.render.engine = "CYCLES"
    api.light_pass(True)
    together = time_render("CYCLES")
    api.light_pass(False)
    api.remove(galaxy)
    scene.render.use_compositing = False
    within(
        f"Render halo/galaxy over a {floor} floor with Light Pass, beside the scene alone",
        together,
        time_render("CYCLES"),
        1.5,
    )


def summary() -> None:
    report_means({preset: _still(preset) for preset in ONE_OF_EACH}, list_opaque=False)
    _ripples()
    _tenfold()


def run() -> None:
    presets = OPTIONS.presets or api.presets()
    report_means({preset: _still(preset) for preset in of_particles(presets)}, list_opaque=True)
    report_movies(_movie, presets)
    _ripples()
    _tenfold()
    for floor in FLOORS:
        _light_pass(floor)

"""A finale of described fireworks, smoke included: playing it, and rendering it beside Cycles."""

from typing import Any

import bpy
import numpy as np

from halo_addon import api
from halo_addon.blender import runtime
from halo_addon.command.terminal import hushed

from .engine import SAMPLES
from .timing import OPTIONS, ROUNDS, faster, fresh_scene, go_to, ms, once, playback, report

FRAME, SECONDS, CUES_A_SECOND = 400, 14, 6
SHELLS = (
    "Red Peony", "Green to Purple Peony", "Gold Brocade w/ Blue Pistil", "Blue Chrysanthemum", "Willow", "Red Dahlia",
    "Gold Crackle", "Palm w/ Tail", "White Strobe", "Silver Crossette", "Green Ring",
)  # fmt: skip


def _finale() -> Any:
    """At FRAME, the oldest cues are only smoke and the newest are still climbing."""
    scene, random = fresh_scene(), np.random.default_rng(1)
    for number, ago in enumerate(np.linspace(-3, SECONDS - 3, 6 if OPTIONS.quick else SECONDS * CUES_A_SECOND)):
        description = f'{random.integers(3, 7)}" {SHELLS[number % len(SHELLS)]}'
        shell = api.add("firework/described", description=description, seed=number, burst_frame=FRAME - round(24 * ago))
        shell.location = random.uniform(-190, 190), random.uniform(-30, 30), 0
    lens = bpy.data.cameras.new("Camera")
    camera = scene.camera = bpy.data.objects.new("Camera", lens)
    camera.location, camera.rotation_euler = (0, -800, 150), (np.pi / 2, 0, 0)
    lens.clip_end = 2000
    scene.collection.objects.link(camera)
    scene.render.resolution_x, scene.render.resolution_y = (192, 108) if OPTIONS.quick else (1920, 1080)
    scene.render.use_persistent_data, scene.view_settings.view_transform = True, "Standard"
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    return scene


def _render(scene: Any, engine: str, percentage: int = 100) -> float:
    scene.render.engine, scene.render.resolution_percentage, scene.cycles.samples = engine, percentage, 1
    with hushed():
        taken = once(bpy.ops.render.render)
    runtime.raise_errors(scene)
    return taken


def run() -> None:
    scene = _finale()
    go_to(FRAME)
    points = sum(len(obj.data.points) for obj in scene.objects if obj.type == "POINTCLOUD")
    _render(scene, "HALO_FX", 5)  # compiles the shaders
    ours = np.median([_render(scene, "HALO_FX") for _ in range(ROUNDS)]).item()
    # Cycles would take half an hour. Its time is that of setting up, and then the same for each sample of each pixel.
    setting_up = _render(scene, "CYCLES", 2)
    cycles = setting_up + SAMPLES * 9 * (_render(scene, "CYCLES", 33) - setting_up)
    faster(
        f"Render a finale with smoke, {points:,} points, beside Cycles scaled up from 1 sample at 33%",
        ours,
        cycles,
        100,
    )
    report("Play that finale", ms(playback(range(FRAME, FRAME + 12))))

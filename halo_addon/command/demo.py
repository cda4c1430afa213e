"""`halo demo`: a short reel of the effects, and a still of each."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Scene

from ..blender import properties, runtime
from ..core.files import refuse_existing, scratch_folder
from . import engines, frames, movie, shot
from .resume import Policy

SHOW = "firework/show"
DRAFT_SIZE, DRAFT_SAMPLES, DRAFT_STEP = (640, 360), 4, 3


class Clip(NamedTuple):
    preset: str
    frames: range
    settings: tuple[str, ...] = ()  # as for --set
    hover: tuple[int, int] | None = None  # the frames at which the pointer comes and goes
    orbit: float = 0  # degrees that the camera goes round
    push: float = 0.08  # the share by which it zooms in


CLIPS = (
    Clip("form/logo-reveal", range(9, 177), push=0.1),
    Clip("halo/galaxy", range(1, 41), orbit=16, push=0.2),
    Clip("halo/gather", range(24, 80), hover=(30, 60), orbit=10),
    Clip("sea/neon", range(1, 73, 2), orbit=-12),
    Clip("form/embers", range(12, 92, 2), orbit=-14),
    Clip("emitter/magic-trail", range(30, 78)),
    Clip("ripple/shield", range(20, 60), orbit=20),
    Clip("ripple/pond", range(1, 37), push=0.03),
    Clip("halo/portal", range(40, 70), push=0.25),
    Clip(SHOW, range(61, 265), ("seconds=7", "finale=7", "width=400")),
)


def _direct(scene: Scene, clip: Clip) -> None:
    if clip.hover:
        settings = properties.settings_of(runtime.lives()[0].obj)
        for frame, settings.hover in zip((scene.frame_start, *clip.hover), (False, True, False), strict=True):
            settings.keyframe_insert("hover", frame=frame)
    camera: Any = scene.camera
    pivot = camera.parent = bpy.data.objects.new("Pivot", None)
    scene.collection.objects.link(pivot)
    fitted = camera.data.lens
    for frame, share in zip(clip.frames, np.linspace(-0.5, 0.5, len(clip.frames)), strict=True):
        pivot.rotation_euler.z, camera.data.lens = math.radians(clip.orbit * share), fitted * (1 + clip.push * share)
        pivot.keyframe_insert("rotation_euler", index=2, frame=frame)
        camera.data.keyframe_insert("lens", frame=frame)


def demo(
    folder: Path,
    size: tuple[int, int] | None,
    engine: str | None,
    samples: int | None,
    device: str | None,
    overwrite: bool,
    step: int | None,
) -> list[Path]:
    reel = folder / "reel.mp4"
    stills = [folder / f"{clip.preset.replace('/', '-')}.png" for clip in CLIPS]
    for path in (reel, *stills):
        refuse_existing(path, overwrite)
    engine = engine or engines.for_presets()
    if engine != "halo":  # the others would take hours
        size, samples, step = size or DRAFT_SIZE, samples or DRAFT_SAMPLES, step or DRAFT_STEP
    pictures: list[Path] = []
    scene: Any = None
    with scratch_folder(folder) as scratch:
        for clip, still in zip(CLIPS, stills, strict=True):
            if clip.preset == SHOW:
                scene = shot.from_show((), None, clip.settings, size)
            else:
                scene = shot.open_shot(clip.preset, clip.settings, size)
            engines.choose(scene, engine, samples, device)
            engines.require_graphics(scene)
            suffix = movie.prepare(scene, reel)
            _direct(scene, clip)
            files = {frame: scratch / f"{len(pictures) + n}{suffix}" for n, frame in enumerate(clip.frames[::step])}
            frames.render_frames(scene, files, Policy(), clip.preset.ljust(20))
            pictures += files.values()
            frames.set_format(scene, still.suffix)
            scene.frame_set(clip.frames[len(clip.frames) // 2])
            frames.write(scene, still, [""], "")
        scene.render.fps_base = step or 1
        movie.encode(scene, pictures, reel)
    return [reel, *stills]

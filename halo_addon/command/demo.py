"""`halo demo`: a short reel of the effects, and a still of each."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ..blender import properties, runtime
from ..blender.authoring import library
from ..core.files import refuse_existing, replacing
from . import frames, movie, render, shot
from .resume import Policy

SHOW = "firework/show"
SIZE, SAMPLES = (640, 360), 4


def _hovering(first: int, last: int) -> Callable[[Any], None]:
    def direct(scene: Any) -> None:
        settings = properties.settings_of(runtime.lives()[0].obj)
        for frame, hover in ((scene.frame_start, False), (first, True), (last, False)):
            settings.hover = hover
            settings.keyframe_insert("hover", frame=frame)

    return direct


class Clip(NamedTuple):
    preset: str
    frames: range
    direct: Callable[[Any], None] | None = None


CLIPS = (
    Clip("halo/gaussian", range(48, 108, 2), _hovering(56, 96)),
    Clip("halo/drift", range(72, 252, 6), _hovering(132, 240)),
    Clip("halo/gather", range(24, 84, 2), _hovering(30, 62)),
    Clip("firework/picture", range(9, 99, 3)),
    Clip("firework/word", range(21, 81, 3)),
    Clip(SHOW, range(17, 137, 3)),
    Clip("ripple/shield", range(20, 68, 2)),
    Clip("shockwave/nova", range(6, 36)),
    Clip("sea/classic", range(1, 73, 4)),
)


def demo(
    folder: Path,
    size: tuple[int, int] | None,
    engine: str | None,
    samples: int | None,
    device: str | None,
    overwrite: bool,
) -> list[Path]:
    reel = folder / "reel.mp4"
    stills = [folder / f"{clip.preset.replace('/', '-')}.png" for clip in CLIPS]
    for path in (reel, *stills):
        refuse_existing(path, overwrite)
    pictures: list[Path] = []
    scene: Any = None
    with tempfile.TemporaryDirectory() as scratch:
        for clip, still in zip(CLIPS, stills, strict=True):
            if clip.preset == SHOW:
                scene = shot.from_show((), None, ("interval=0.4", "shells=8", "width=9"), size or SIZE)
            else:
                scene = shot.from_preset(library.load(clip.preset), {}, size or SIZE)
            render.choose_engine(scene, engine, samples or SAMPLES, device)
            movie.prepare(scene)
            if clip.direct:
                clip.direct(scene)
            files = {frame: Path(scratch, f"{len(pictures) + n}.png") for n, frame in enumerate(clip.frames)}
            frames.render_frames(scene, files, Policy(), clip.preset.ljust(20))
            pictures += files.values()
            with replacing(still, overwrite) as partial:
                shutil.copyfile(pictures[-len(files) // 2], partial)
        movie.encode(scene, pictures, reel)
    return [reel, *stills]

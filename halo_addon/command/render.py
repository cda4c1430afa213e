"""`halo render`: a still, numbered frames or a movie. Every file appears whole, or not at all."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy

from ..blender import compat, runtime
from ..blender.authoring import links
from ..model.errors import HaloError, blender_says
from ..model.files import refuse_existing, replacing
from ..model.pictures import is_whole, movie_is_whole
from . import system
from .terminal import Progress

FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".exr": "OPEN_EXR", ".webp": "WEBP"}
MOVIE = ".mp4"
TOP_CHANNEL = 128


def choose_engine(scene: Any, engine: str | None, samples: int | None) -> None:
    if engine:
        scene.render.engine = "CYCLES" if engine == "cycles" else compat.EEVEE
    if scene.render.engine != "CYCLES":
        system.require_eevee()
    if samples:
        scene.cycles.samples = scene.eevee.taa_render_samples = samples


def output_path(output: str) -> Path:
    path = links.absolute(output)
    if output.endswith(("/", "\\")) or path.is_dir():
        path /= "####.png"
    if path.suffix.lower() not in (*FORMATS, MOVIE):
        raise HaloError(f"The output must be a folder/ or end in {', '.join((*FORMATS, MOVIE))}, not {output!r}.")
    return path


def render(scene: Any, output: Path, frames: range | None, overwrite: bool = False, resume: bool = False) -> list[Path]:
    """Returns the files that make up the result."""
    if scene.camera is None:
        raise HaloError("The scene has no camera.")
    whole_shot = range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
    if output.suffix.lower() == MOVIE:
        _render_movie(scene, output, frames or whole_shot, overwrite, resume)
        return [output]
    if "#" in output.name or (frames and len(frames) > 1):
        files = {frame: numbered(output, frame) for frame in frames or whole_shot}
    else:
        files = {frames[0] if frames else scene.frame_current: output}
    render_frames(scene, files, overwrite, resume, output.name)
    return list(files.values())


def numbered(pattern: Path, frame: int) -> Path:
    stem = pattern.stem if "#" in pattern.stem else f"{pattern.stem}_####"
    return pattern.with_stem(re.sub(r"#+(?=[^#]*$)", lambda run: f"{frame:0{len(run[0])}d}", stem))


def render_frames(scene: Any, files: dict[int, Path], overwrite: bool, resume: bool, label: str) -> None:
    if resume:
        files = {frame: path for frame, path in files.items() if not (path.is_file() and is_whole(path.read_bytes()))}
    for path in files.values():
        refuse_existing(path, overwrite or resume)
    if not files:
        return
    scene.frame_set(next(iter(files)))
    runtime.raise_errors(scene)
    scene.render.use_file_extension = False
    progress = Progress(label, len(files))
    for frame, path in files.items():
        wanted, settings = FORMATS[path.suffix.lower()], scene.render.image_settings
        if not settings.file_format.startswith(wanted):  # keeps a file's own multilayer EXR
            compat.set_output_format(settings, wanted)
        scene.frame_set(frame)
        with replacing(path, overwrite or resume) as partial:
            _render_to(scene, partial, write_still=True)
            runtime.raise_errors(scene)
            _require(is_whole(partial.read_bytes()), path)
        progress.step()


def _require(whole: bool, path: Path) -> None:
    if not whole:  # of which Blender says nothing
        raise HaloError(f"{path}: Blender could not write the whole file. Is the disk full?")


def _render_to(scene: Any, path: Path, **how: bool) -> None:
    scene.render.filepath = compat.literal_output_path(path)
    try:
        result = bpy.ops.render.render(scene=scene.name, **how)  # pyright: ignore
    except RuntimeError as error:
        raise HaloError(f"Blender could not render: {blender_says(error)}") from None
    if result != {"FINISHED"}:
        raise HaloError("Blender cancelled the render.")


def _render_movie(scene: Any, output: Path, frames: range, overwrite: bool, resume: bool) -> None:
    if resume and output.is_file() and movie_is_whole(output):
        return
    overwrite = overwrite or resume
    refuse_existing(output, overwrite)
    check_movie_size(scene)
    folder = output.with_name(f".{output.name}.frames")  # left behind by an interrupted run, for --resume
    files = {frame: folder / f"{frame}.png" for frame in frames}
    render_frames(scene, files, True, resume, output.name)
    encode(scene, list(files.values()), frames.start, output, overwrite)
    shutil.rmtree(folder)


def check_movie_size(scene: Any) -> None:
    if not bpy.app.build_options.codec_ffmpeg:  # pyright: ignore
        raise HaloError("This Blender was built without FFmpeg, and cannot write .mp4.")
    settings = scene.render
    width, height = (
        size * settings.resolution_percentage // 100 for size in (settings.resolution_x, settings.resolution_y)
    )
    if width % 2 or height % 2:
        raise HaloError(f"An .mp4 needs an even width and height, not {width}x{height}.")


def encode(scene: Any, pictures: Sequence[Path], first_frame: int, output: Path, overwrite: bool) -> None:
    """Lay the pictures over the scene's own sequencer, so that the movie keeps its sound."""
    if first_frame < 0:  # Blender renders no animation before frame 0
        scene.sequence_editor_clear()
        first_frame = 0
    strips = compat.strips(scene.sequence_editor_create())
    for strip in strips:
        strip.mute = strip.mute or strip.type not in ("SOUND", "META")
    reel = strips.new_image("Frames", str(pictures[0]), TOP_CHANNEL, first_frame)
    for picture in pictures[1:]:
        reel.elements.append(picture.name)
    scene.frame_start, scene.frame_end, scene.frame_step = first_frame, first_frame + len(pictures) - 1, 1
    view, settings = scene.view_settings, scene.render
    view.view_transform, view.look, view.exposure, view.gamma, view.use_curve_mapping = (
        "Standard",
        "None",
        0,
        1,
        False,
    )
    settings.use_sequencer, settings.use_compositing, settings.use_stamp, settings.dither_intensity = (
        True,
        False,
        False,
        0,
    )
    compat.set_output_format(settings.image_settings, "FFMPEG")
    settings.ffmpeg.format, settings.ffmpeg.codec, settings.ffmpeg.constant_rate_factor = ("MPEG4", "H264", "HIGH")
    has_sound = any(strip.type == "SOUND" for strip in compat.all_strips(scene.sequence_editor))
    settings.ffmpeg.audio_codec = "AAC" if has_sound else "NONE"
    with runtime.paused(), replacing(output, overwrite) as partial:
        _render_to(scene, partial, animation=True)
        _require(movie_is_whole(partial), output)

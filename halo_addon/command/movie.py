"""Renders a movie: first its frames as pictures, so that it can be resumed, and then one file of them."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Scene

from ..arrays import Array
from ..blender import compat
from ..blender.context import fps_of, paused
from ..core import marks
from ..core.errors import HaloError, blender_says
from ..core.files import replacing
from ..pictures import gif
from . import engines, frames, scenes
from .resume import Policy, digest


class Format(NamedTuple):
    ffmpeg: dict[str, object]  # Blender's settings for it. A GIF has none, as we write it ourselves.
    audio_codec: str = ""
    has_alpha: bool = False


FORMATS = {
    ".mp4": Format({"format": "MPEG4", "codec": "H264", "constant_rate_factor": "HIGH"}, "AAC"),
    ".mov": Format({"format": "QUICKTIME", **compat.MOV_CODEC}, "PCM", has_alpha=True),
    ".webm": Format({"format": "WEBM", "codec": "WEBM", "constant_rate_factor": "HIGH"}, "OPUS", has_alpha=True),
    ".gif": Format({}),
}
OPUS_RATE = 48_000  # it refuses 44,100
PALETTE_FRAMES = 12


def render(scene: Scene, output: Path, span: range, policy: Policy) -> list[Path]:
    """Returns a movie for each view."""
    suffix = prepare(scene, output)
    movies = {view: frames.of_view(output, view) for view in frames.view_suffixes(scene)}
    of_movie = policy._replace(shot=digest(policy.shot, span))
    finished = [of_movie.is_finished(movie) for movie in movies.values()]
    if not all(finished):
        folder = output.with_name(f".{output.name}.frames")  # left behind by an interrupted run, for --resume
        files = {frame: folder / f"{frame}{suffix}" for frame in span}
        frames.render_frames(scene, files, policy._replace(overwrite=True), output.name)
        sound = _mix_sound(scene, span, folder / "sound.wav") if _format_of(output).audio_codec else None
        for view, movie in movies.items():
            encode(scene, [frames.of_view(path, view) for path in files.values()], movie, sound, of_movie.shot)
        shutil.rmtree(folder)
    return list(movies.values())


def _format_of(output: Path) -> Format:
    return FORMATS[output.suffix.lower()]


def _renders_quickly(scene: Scene) -> bool:
    """Then compressing a frame would take longer than rendering it, so we spend disk space instead."""
    return scene.render.engine == engines.ENGINES["halo"]


def refuse_impossible(scene: Scene, output: Path) -> None:
    kind, (width, height) = _format_of(output), _frame_size(scene)
    if kind.ffmpeg and not bpy.app.build_options.codec_ffmpeg:  # pyright: ignore
        raise HaloError(f"This Blender was built without FFmpeg, and cannot write {output.suffix}.")
    if kind.ffmpeg and (width % 2 or height % 2):
        raise HaloError(f"A movie needs an even width and height, not {width}x{height}.")


def prepare(scene: Scene, output: Path) -> str:
    """Have the scene write pictures that suit the movie. Returns their suffix."""
    refuse_impossible(scene, output)
    kind = _format_of(output)
    suffix = frames.UNCOMPRESSED if _renders_quickly(scene) else ".png"
    frames.set_format(scene, suffix)
    settings = scene.render.image_settings
    settings.color_depth = "8"
    if kind.has_alpha and scene.render.film_transparent:
        settings.color_mode = "RGBA"
    elif settings.color_mode == "RGBA":  # without alpha, Blender writes the picture over black
        settings.color_mode = "RGB"
    if not kind.ffmpeg:  # a GIF has a dithering of its own, and noise would swell it
        scene.render.dither_intensity = 0
    return suffix


def _frame_size(scene: Scene) -> list[int]:
    render = scene.render
    size = np.array([render.resolution_x, render.resolution_y]) * render.resolution_percentage // 100
    if render.use_border and render.use_crop_to_border and not scenes.is_edit(scene):
        corners = [[render.border_min_x, render.border_min_y], [render.border_max_x, render.border_max_y]]
        low, high = (np.array(corners, np.float32) * size.astype(np.float32)).astype(int)  # as Blender rounds
        size = high - low
    return size.tolist()


def _has_sound(scene: Scene) -> bool:
    strips, objects = scenes.strips_of(scene), scene.objects
    return any(strip.type == "SOUND" for strip in strips) or any(obj.type == "SPEAKER" for obj in objects)


def _mix_sound(scene: Scene, span: range, path: Path) -> Path | None:
    if span.start < 0 or not any(map(_has_sound, scenes.in_shot(scene))):  # Blender mixes nothing before frame 0
        return None
    scene.frame_start, scene.frame_end = span[0], span[-1]
    path.unlink(missing_ok=True)
    try:
        with paused():
            bpy.ops.sound.mixdown(filepath=str(path), relative_path=False, container="WAV", codec="PCM", format="F32")
    except RuntimeError as error:
        raise HaloError(f"Blender could not mix the sound: {blender_says(error)}") from None
    return path


def _leave_data_alone(scene: Scene) -> None:
    """Before 5.0, Blender puts even data through the view transform."""
    if compat.VIEW_TRANSFORMS_DATA:
        try:
            scene.view_settings.view_transform = "Raw"  # pyright: ignore
        except TypeError:
            raise HaloError('A movie needs a view named "Raw" in the OCIO config. Render frames instead.') from None


def encode(scene: Scene, pictures: Sequence[Path], output: Path, sound: Path | None = None, shot: str = "") -> None:
    if _format_of(output).ffmpeg:
        _encode_in_sequencer(scene, pictures, output, sound, shot)
        return
    delays = gif.timing(len(pictures), fps_of(scene))
    with paused(), replacing(output, overwrite=True) as partial:
        palette = gif.palette_of(map(_bytes_of, pictures[:: len(pictures) // PALETTE_FRAMES + 1]))
        with partial.open("wb") as file:
            gif.write(file, (_bytes_of(pictures[frame]) for frame in delays), [*delays.values()], palette)
        if shot:
            marks.write(partial, shot)


def _bytes_of(picture: Path) -> Array:
    from PIL import Image

    with Image.open(picture) as image:
        return np.asarray(image.convert("RGB"))


def _encode_in_sequencer(scene: Scene, pictures: Sequence[Path], output: Path, sound: Path | None, shot: str) -> None:
    """In a scene of its own, so that nothing that is already in the pictures is applied again."""
    from PIL import Image

    kind = _format_of(output)
    edit: Any = bpy.data.scenes.new("Halo FX Movie")
    try:
        settings, own = edit.render, scene.render
        edit.frame_start, edit.frame_end = 1, len(pictures)
        with Image.open(pictures[0]) as first:
            settings.resolution_x, settings.resolution_y = first.size
        settings.resolution_percentage, settings.dither_intensity = 100, 0
        for name in ("fps", "fps_base", "pixel_aspect_x", "pixel_aspect_y"):
            setattr(settings, name, getattr(own, name))
        compat.set_output_format(settings.image_settings, "FFMPEG")
        for name, value in kind.ffmpeg.items():
            setattr(settings.ffmpeg, name, value)
        settings.ffmpeg.ffmpeg_preset = "REALTIME" if _renders_quickly(scene) else "GOOD"
        settings.image_settings.color_mode = "RGBA" if own.image_settings.color_mode == "RGBA" else "RGB"
        editor = edit.sequence_editor_create()
        editor.use_cache_raw = editor.use_cache_final = False  # no frame is needed twice, and fresh memory is slow
        strips = compat.strips(editor)
        reel = strips.new_image("Frames", str(pictures[0]), 1, 1)
        reel.blend_type = "REPLACE"  # which leaves straight alpha as it is
        for picture in pictures[1:]:
            reel.elements.append(picture.name)
        # As data from end to end, the pixels pass unchanged under any OCIO config.
        reel.colorspace_settings.is_data = True
        edit.sequencer_colorspace_settings.name = reel.colorspace_settings.name
        edit.display_settings.display_device = scene.display_settings.display_device  # pyright: ignore
        _leave_data_alone(edit)
        if sound:
            strips.new_sound("Sound", str(sound), 2, 1)
            settings.ffmpeg.audio_codec = kind.audio_codec
            for name in ("audio_bitrate", "audio_mixrate", "audio_channels"):
                setattr(settings.ffmpeg, name, getattr(own.ffmpeg, name))
            if kind.audio_codec == "OPUS":
                settings.ffmpeg.audio_mixrate = OPUS_RATE
        with paused():
            frames.write(edit, output, [""], shot)
    finally:
        bpy.data.scenes.remove(edit)

"""Renders a movie: first its frames as pictures, so that it can be resumed, and then an .mp4 of them."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene

from ..blender import compat
from ..blender.context import paused
from ..core.errors import HaloError, blender_says
from ..core.file_checks import png_size
from . import frames, scenes
from .resume import Policy, digest

SUFFIX = ".mp4"


def render(scene: Scene, output: Path, span: range, policy: Policy) -> list[Path]:
    """Returns a movie for each view."""
    prepare(scene)
    movies = {view: frames.of_view(output, view) for view in frames.view_suffixes(scene)}
    of_movie = policy._replace(shot=digest(policy.shot, span))
    finished = [of_movie.is_finished(movie) for movie in movies.values()]
    if not all(finished):
        folder = output.with_name(f".{output.name}.frames")  # left behind by an interrupted run, for --resume
        files = {frame: folder / f"{frame}.png" for frame in span}
        frames.render_frames(scene, files, policy._replace(overwrite=True), output.name)
        sound = _mix_sound(scene, span, folder / "sound.wav")
        for view, movie in movies.items():
            encode(scene, [frames.of_view(path, view) for path in files.values()], movie, sound, of_movie.shot)
        shutil.rmtree(folder)
    return list(movies.values())


def prepare(scene: Scene) -> None:
    """Refuse a movie that cannot be made, and have the scene write pictures that suit one."""
    if not bpy.app.build_options.codec_ffmpeg:  # pyright: ignore
        raise HaloError("This Blender was built without FFmpeg, and cannot write .mp4.")
    width, height = _picture_size(scene)
    if width % 2 or height % 2:
        raise HaloError(f"An .mp4 needs an even width and height, not {width}x{height}.")
    frames.set_format(scene, ".png")
    settings = scene.render.image_settings
    settings.color_depth = "8"
    if settings.color_mode == "RGBA":  # without alpha, Blender writes the picture over black
        settings.color_mode = "RGB"


def _picture_size(scene: Scene) -> list[int]:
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
            raise HaloError('An .mp4 needs a view named "Raw" in the OCIO config. Render frames instead.') from None


def encode(scene: Scene, pictures: Sequence[Path], output: Path, sound: Path | None = None, shot: str = "") -> None:
    """In a scene of its own, so that nothing that is already in the pictures is applied again."""
    edit: Any = bpy.data.scenes.new("Halo FX Movie")
    try:
        settings, own = edit.render, scene.render
        edit.frame_start, edit.frame_end = 1, len(pictures)
        settings.resolution_x, settings.resolution_y = png_size(pictures[0])
        settings.resolution_percentage, settings.dither_intensity = 100, 0
        for name in ("fps", "fps_base", "pixel_aspect_x", "pixel_aspect_y"):
            setattr(settings, name, getattr(own, name))
        compat.set_output_format(settings.image_settings, "FFMPEG")
        settings.ffmpeg.format, settings.ffmpeg.codec, settings.ffmpeg.constant_rate_factor = "MPEG4", "H264", "HIGH"
        strips = compat.strips(edit.sequence_editor_create())
        reel = strips.new_image("Frames", str(pictures[0]), 1, 1)
        for picture in pictures[1:]:
            reel.elements.append(picture.name)
        # As data from end to end, the pixels pass unchanged under any OCIO config.
        reel.colorspace_settings.is_data = True
        edit.sequencer_colorspace_settings.name = reel.colorspace_settings.name
        edit.display_settings.display_device = scene.display_settings.display_device  # pyright: ignore
        _leave_data_alone(edit)
        if sound:
            strips.new_sound("Sound", str(sound), 2, 1)
            settings.ffmpeg.audio_codec = "AAC"
            for name in ("audio_bitrate", "audio_mixrate", "audio_channels"):
                setattr(settings.ffmpeg, name, getattr(own.ffmpeg, name))
        with paused():
            frames.write(edit, output, [""], shot)
    finally:
        bpy.data.scenes.remove(edit)

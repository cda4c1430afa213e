"""Renders frames to pictures. Every file appears whole, or not at all."""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path

from bpy.types import Scene

from ..blender import compat
from ..core import marks, prores
from ..core.errors import HaloError
from ..core.file_checks import file_is_whole
from ..core.files import put_in_place, scratch_folder
from . import direct, scenes
from .resume import Policy
from .terminal import Progress

FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".exr": "OPEN_EXR", ".webp": "WEBP"}
UNCOMPRESSED = ".tif"  # only for the frames of a movie


def set_format(scene: Scene, suffix: str) -> None:
    wanted = "TIFF" if suffix == UNCOMPRESSED else FORMATS[suffix.lower()]
    settings = scene.render.image_settings
    if not settings.file_format.startswith(wanted):  # keeps a file's own multilayer EXR
        compat.set_output_format(settings, wanted)
        if scene.render.film_transparent and wanted != "JPEG":
            settings.color_mode = "RGBA"
    if suffix == UNCOMPRESSED:
        settings.tiff_codec = "NONE"


def view_suffixes(scene: Scene) -> list[str]:
    """What Blender adds to the name of each file of a frame, such as _L and _R in stereo."""
    render = scene.render
    if not render.use_multiview or render.image_settings.views_format != "INDIVIDUAL":
        return [""]
    views = render.stereo_views if render.views_format == "STEREO_3D" else render.views
    suffixes = [view.file_suffix for view in views if view.use]
    return suffixes if len(suffixes) > 1 else [""]


def of_view(path: Path, suffix: str) -> Path:
    return path.with_stem(path.stem + suffix)


def render_frames(scene: Scene, files: Mapping[int, Path], policy: Policy, label: str) -> list[Path]:
    """Returns the files of every view, in the format that `set_format` chose."""
    views = view_suffixes(scene)
    finished = {frame: [policy.is_finished(of_view(path, view)) for view in views] for frame, path in files.items()}
    if left := [frame for frame in files if not all(finished[frame])]:
        scene.frame_set(left[0])
        scenes.check(scene)
        progress = Progress(label, len(left))
        finish = direct.finish_for(scene) if files[left[0]].suffix == UNCOMPRESSED else None
        with direct.without_compositing(scene) if finish else nullcontext():
            for frame in left:
                scene.frame_set(frame)
                if finish:
                    direct.write(scene, finish, files[frame], policy.shot)
                else:
                    write(scene, files[frame], views, policy.shot)
                progress.step()
    return [of_view(path, view) for path in files.values() for view in views]


def write(scene: Scene, path: Path, views: list[str], shot: str) -> None:
    """Render a picture or a movie out of sight, and give it its name once it has passed every check."""
    with scratch_folder(path.parent) as folder:
        partial = folder / f"partial{path.suffix.lower()}"  # not its own name, in which Blender would expand "#"
        scene.render.filepath, is_movie = compat.literal_output_path(partial), scene.render.is_movie_format
        scenes.render(scene, animation=is_movie, write_still=not is_movie)
        for written in (of_view(partial, view) for view in views):
            if not (written.exists() and file_is_whole(written)):  # of which Blender says nothing
                raise HaloError(f"{path}: Blender could not write the whole file. Is the disk full?")
            if written.suffix == ".mov":
                prores.label_as_rec709(written)
            if shot:
                marks.write(written, shot)
        for view in views:
            put_in_place(of_view(partial, view), of_view(path, view))

"""`halo render`: a still, numbered frames or a movie, as the output's name says."""

import re
from pathlib import Path

from bpy.types import Scene

from ..blender import paths
from ..core.errors import HaloError
from . import engines, frames, movie, scenes
from .resume import Policy, digest

_SUFFIXES = (*frames.FORMATS, *movie.FORMATS)
_NUMBER = re.compile(r"#+(?=[^#]*$)")


def output_path(output: str) -> Path:
    path = paths.absolute(output)
    if output.endswith(("/", "\\")) or path.is_dir():
        path /= "####.png"
    if path.suffix.lower() not in _SUFFIXES:
        raise HaloError(f"The output must be a folder/ or end in {', '.join(_SUFFIXES)}, not {output!r}.")
    return path


def render(scene: Scene, output: Path, span: range | None, policy: Policy | None = None) -> list[Path]:
    """Returns the files that make up the result."""
    if scene.camera is None and not scenes.is_edit(scene):
        raise HaloError("The scene has no camera.")
    engines.require_graphics(scene)
    policy, whole_shot = policy or Policy(), range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
    if output.suffix.lower() in movie.FORMATS:
        return movie.render(scene, output, span or whole_shot, policy)
    frames.set_format(scene, output.suffix)
    if "#" in output.name or (span and len(span) > 1):
        pattern = output if "#" in output.stem else output.with_stem(f"{output.stem}_####")
        policy.refuse_other_shots(_numbered_files(pattern, frames.view_suffixes(scene)))
        files = {frame: _numbered(pattern, frame) for frame in span or whole_shot}
    else:
        frame = span[0] if span else scene.frame_current
        files, policy = {frame: output}, policy._replace(shot=digest(policy.shot, frame))  # its name holds no frame
    return frames.render_frames(scene, files, policy, output.name)


def _numbered(pattern: Path, frame: int) -> Path:
    return pattern.with_stem(_NUMBER.sub(lambda run: f"{frame:0{len(run[0])}d}", pattern.stem))


def _numbered_files(pattern: Path, views: list[str]) -> list[Path]:
    """Those that exist, of any frame."""
    names = (frames.of_view(pattern, view).name for view in views)
    any_frame = re.compile("|".join(r"-?\d+".join(map(re.escape, _NUMBER.split(name))) for name in names))
    return [path for path in pattern.parent.glob("*") if any_frame.fullmatch(path.name) and path.is_file()]

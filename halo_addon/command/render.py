"""`halo render`: a still, numbered frames or a movie, as the output's name says."""

import re
from pathlib import Path

import bpy
from bpy.types import Scene

from ..blender import compat, paths
from ..blender.context import current_context
from ..core.errors import HaloError
from . import frames, movie, scenes, system
from .resume import Policy, digest

BACKENDS = ("optix", "cuda", "hip", "metal", "oneapi")  # the first that has a card is taken
DEVICES = ("cpu", "gpu", *BACKENDS)
_SUFFIXES = (*frames.FORMATS, movie.SUFFIX)
_NUMBER = re.compile(r"#+(?=[^#]*$)")


def choose_engine(scene: Scene, engine: str | None, samples: int | None, device: str | None = None) -> None:
    if device and device != "cpu":
        _use_cards(BACKENDS if device == "gpu" else (device,))
    for each in scenes.in_shot(scene):
        if engine:
            each.render.engine = "CYCLES" if engine == "cycles" else compat.EEVEE  # pyright: ignore
        if each.render.engine != "CYCLES" and not scenes.is_edit(each):
            system.require_eevee()
        if samples:
            each.cycles.samples = each.eevee.taa_render_samples = samples  # pyright: ignore
        if device:
            each.cycles.device = "CPU" if device == "cpu" else "GPU"  # pyright: ignore


def _use_cards(backends: tuple[str, ...]) -> None:
    """Without these preferences, Cycles takes the CPU whatever the scene says."""
    cycles = current_context().preferences.addons["cycles"].preferences
    built_in = [name for name, *_ in cycles.get_device_types(bpy.context)]
    for backend in (name for name in map(str.upper, backends) if name in built_in):
        devices = cycles.get_devices_for_type(backend)
        if any(device.type == backend for device in devices):
            cycles.compute_device_type = backend
            for device in devices:
                device.use = device.type == backend
            return
    raise HaloError(f"Cycles found no graphics card for {', '.join(backends)}. Check its driver, or pass --device cpu.")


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
    policy, whole_shot = policy or Policy(), range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
    if output.suffix.lower() == movie.SUFFIX:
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

"""`halo bake` and `halo export`."""

import shutil
import sys
from pathlib import Path
from typing import Any

from ..blender import runtime
from ..blender.delivery.baking import Baking
from ..blender.delivery.exporting import Exporting
from ..blender.delivery.size import in_words
from ..model.errors import HaloError
from ..model.files import refuse_existing, replacing
from . import shot
from .terminal import Progress


def _effects(scene: Any) -> list[Any]:
    """Those that the scene renders, its instanced collections' too."""
    scene.frame_set(scene.frame_current)
    runtime.raise_errors(scene)
    depsgraph = runtime.context().evaluated_depsgraph_get()
    objects = [
        live.obj
        for live in runtime.lives()
        if live.obj.name in scene.objects or live.obj.evaluated_get(depsgraph).is_evaluated
    ]
    if not objects:
        raise HaloError("The scene holds no Halo FX effect.")
    return objects


def _run(label: str, jobs: list[Any]) -> None:
    print(f"{label}: about {in_words(sum(job.size for job in jobs))}", file=sys.stderr)
    progress = Progress(label, sum(job.frames for job in jobs))
    for job in jobs:
        for frames in job.steps():
            progress.step(frames)


def bake(scene: Any, output: Path, to_disk: bool, overwrite: bool) -> None:
    if not shot.is_blend(output.name):
        raise HaloError(f"The output must be a .blend, not {output.name!r}.")
    refuse_existing(output, overwrite)
    folder = output.with_name(f"{output.stem}_bake") if to_disk else None
    objects = [
        obj for obj in _effects(scene) if not (obj.library and (bake := runtime.live_of(obj).bake) and bake.is_current)
    ]
    there_before = set(folder.iterdir()) if folder and folder.is_dir() else set()
    try:
        with replacing(output, overwrite) as partial:
            if folder:  # so that the bake's path is relative to where the file will be
                shot.save_as(partial)
            _run(output.name, [Baking(obj, scene, folder) for obj in objects])
            shot.save_as(partial)
    except BaseException:
        for made in set(folder.iterdir()) - there_before if folder and folder.is_dir() else ():
            shutil.rmtree(made, ignore_errors=True)
        raise


def export(scene: Any, output: Path, overwrite: bool) -> None:
    job = Exporting([obj for obj in _effects(scene) if not obj.hide_render], scene, output, overwrite)
    for note in job.notes:
        print(f"halo: note: {note}.", file=sys.stderr)
    _run(output.name, [job])

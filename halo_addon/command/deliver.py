"""`halo bake` and `halo export`."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from bpy.types import Object, Scene

from ..blender import runtime
from ..blender.context import current_context
from ..blender.delivery.baking import Baking
from ..blender.delivery.baking import plan as plan_bake
from ..blender.delivery.exporting import Exporting
from ..blender.delivery.size import in_words
from ..core.errors import HaloError
from ..core.files import refuse_existing, replacing, unfinished
from . import engines, scenes, shot
from .terminal import Progress


@contextmanager
def _working_in(scene: Scene) -> Iterator[None]:
    """Blender bakes only in the scene of the context."""
    context = current_context()
    layer = context.view_layer if scene == context.scene else scene.view_layers[0]
    with context.temp_override(scene=scene, view_layer=layer):
        scene.frame_set(scene.frame_current)
        yield
        scene.frame_set(scene.frame_current)  # which switches a new bake on


def _effects(main: Scene) -> dict[Object, list[Scene]]:
    """Those that the shot renders, its instanced collections' too, and the scenes that each is in."""
    found: dict[Object, list[Scene]] = {}
    for scene in scenes.in_shot(main):
        with _working_in(scene):
            scenes.check(scene)
            depsgraph = current_context().evaluated_depsgraph_get()
            for obj in (live.obj for live in runtime.lives()):
                if obj.name in scene.objects or obj.evaluated_get(depsgraph).is_evaluated:
                    found.setdefault(obj, []).append(scene)
    if not found:
        raise HaloError("The scene holds no Halo FX effect.")
    return found


def _run(label: str, jobs: list[tuple[Scene, Baking]] | list[tuple[Scene, Exporting]]) -> None:
    print(f"{label}: about {in_words(sum(job.size for _, job in jobs))}", file=sys.stderr)
    progress = Progress(label, sum(job.frames for _, job in jobs))
    for scene, group in groupby(jobs, key=lambda pair: pair[0]):
        with _working_in(scene):
            for frames in (frames for _, job in group for frames in job.steps()):
                progress.step(frames)
    scenes.refuse_blocked_scripts()


def _plan_bake(obj: Object, homes: list[Scene], folder: Path | None) -> Baking:
    """An effect has one bake, which must cover the frames of every scene that it is in."""
    scene = homes[0]
    if len(set(map(runtime.fps_of, homes))) > 1:
        raise HaloError(f"{obj.name!r} is in scenes of different frame rates, and a bake can have only one.")
    own = scene.frame_start, scene.frame_end
    every = min(each.frame_start for each in homes), max(each.frame_end for each in homes)
    scene.frame_start, scene.frame_end = every
    try:
        return plan_bake(obj, scene, folder)
    finally:
        scene.frame_start, scene.frame_end = own


def _is_baked_in_its_library(obj: Object) -> bool:
    return bool(obj.library and (bake := runtime.live_of(obj).bake) and bake.is_current)


def bake(scene: Scene, output: Path, to_disk: bool, overwrite: bool) -> None:
    if not shot.is_blend(output.name):
        raise HaloError(f"The output must be a .blend, not {output.name!r}.")
    refuse_existing(output, overwrite)
    folder = output.with_name(f"{output.stem}_bake") if to_disk else None
    effects = {obj: homes for obj, homes in _effects(scene).items() if not _is_baked_in_its_library(obj)}
    there_before = set(folder.glob("*") if folder else ())

    def remove_new_bakes() -> None:
        for made in set(folder.glob("*") if folder else ()) - there_before:
            shutil.rmtree(made, ignore_errors=True)

    with replacing(output, overwrite) as partial, unfinished(remove_new_bakes):
        if folder:  # so that the bake's path is relative to where the file will be
            shot.save_as(partial)
        jobs = []
        for each in scenes.in_shot(scene):
            with _working_in(each):
                jobs += [(each, _plan_bake(obj, homes, folder)) for obj, homes in effects.items() if homes[0] == each]
        _run(output.name, jobs)
        if scene.render.engine == engines.ENGINES["halo"]:
            scene.render.engine = "CYCLES"  # pyright: ignore
            print("halo: note: the baked file is set to Cycles, as plain Blender lacks our engine.", file=sys.stderr)
        shot.save_as(partial)


def export(scene: Scene, output: Path, overwrite: bool) -> None:
    effects = {obj: homes for obj, homes in _effects(scene).items() if not obj.hide_render}
    elsewhere = [
        f"{obj.name} is left out: it is in the scene {homes[0].name!r}"
        for obj, homes in effects.items()
        if scene not in homes
    ]
    if elsewhere and len(elsewhere) == len(effects):
        raise HaloError(f"There is nothing to export. {elsewhere[0]}.")
    job = Exporting([obj for obj, homes in effects.items() if scene in homes], scene, output, overwrite)
    for note in (*elsewhere, *job.notes):
        print(f"halo: note: {note}.", file=sys.stderr)
    _run(output.name, [(scene, job)])

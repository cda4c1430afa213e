"""Changes to a show that is laid out: cues added, swapped and removed, and its cue sheet."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import bpy
from bpy.types import Object, Scene

from ...core.errors import HaloError
from ...core.files import replacing
from ...effects.directing import sheet
from ...effects.directing.cues import Cue
from .. import datablocks
from ..authoring import create
from ..context import fps_of
from . import handle as handles
from . import music, placing, timeline
from .pieces import Shelf


def playing(handle: Object) -> list[Object]:
    return [shell for shell in handles.shells_of(handle) if music.CUT not in shell]


def sync(handle: Object) -> None:
    timeline.sync(handle, playing(handle))


def add(handle: Object, cues: Sequence[Cue]) -> list[Object]:
    shelf = Shelf()
    placer, seed = placing.Placer(shelf, handles.sky_of(handle), {}), len(handles.shells_of(handle))
    cues = [cue._replace(effect=shelf.effect(cue.effect), seed=seed if cue.seed is None else cue.seed) for cue in cues]
    if not handle.is_editable or not handle.users_collection:
        raise HaloError(f"{handle.name!r} is not in a collection of this file.")
    with datablocks.all_or_nothing():
        shells = [placer.add(cue, handle, handle.users_collection[0]) for cue in cues]
        handles.hand_on(handle, shells)
    return shells


def swap(shells: Sequence[Object], effect: str | os.PathLike[str]) -> list[Object]:
    """Each new shell has the time, the place and the angle of the one that it replaces."""
    if len({handles.of(shell) for shell in shells}) != 1 or any(map(handles.is_handle, shells)):
        raise HaloError("Pass one or more shells of one show.")
    handle = handles.of(shells[0])
    made = add(handle, [placing.cue_of(shell)._replace(effect=effect, height=0, size=0) for shell in shells])
    create.remove(shells)
    sync(handle)
    return made


def remove(objects: Sequence[Object]) -> None:
    """Effects, and whole shows by their handles. The sound stays in the sequencer."""
    shows = [obj for obj in dict.fromkeys(objects) if handles.is_handle(obj)]
    shells = [shell for handle in shows for shell in handles.shells_of(handle)]
    create.remove([*shells, *(obj for obj in objects if obj not in shows)])
    for handle in shows:
        collections = [each for each in handle.users_collection if not each.is_embedded_data]
        action = handle.animation_data and handle.animation_data.action
        bpy.data.batch_remove([handle, *(each for each in collections if len(each.all_objects) == 1)])
        datablocks.discard(action)


def save_sheet(handle: Object, scene: Scene, path: Path, overwrite: bool) -> None:
    if path.suffix.lower() != ".csv":
        raise HaloError(f"{path}: A cue sheet's name must end in .csv.")
    cues = [placing.cue_of(shell, abs(handle.scale.x)) for shell in playing(handle)]
    with replacing(path, overwrite) as partial:
        cues = [cue._replace(effect=_seen_from(path.parent, cue.effect)) for cue in cues]
        sheet.write(partial, cues, scene.frame_start, fps_of(scene))


def _seen_from(folder: Path, effect: str) -> str:
    if Path(effect).is_absolute():
        with suppress(ValueError):  # it is on another drive
            return Path(os.path.relpath(effect, folder.resolve())).as_posix()
    return effect

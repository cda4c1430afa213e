"""The folders of bakes on disk. Blender says nothing when it cannot find one."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
from bpy.types import NodesModifier

_missed: set[tuple[int, Path]] = set()  # Blender does not look a second time


def _on_disk(modifier: NodesModifier) -> tuple[Any, Path] | None:
    obj: Any = modifier.id_data
    bake = modifier.bakes[0] if modifier.bakes else None
    if not (bake and bake.bake_target == "DISK" and bake.directory):
        return None
    return bake, Path(bpy.path.abspath(bake.directory, library=obj.library)).resolve()


def is_missing(modifier: NodesModifier) -> bool:
    """Whether the folder lacks any of its frames, or has done since the file was opened."""
    obj: Any = modifier.id_data
    if not (found := _on_disk(modifier)):
        return False
    (bake, folder), owner = found, obj.session_uid
    if sum(1 for _ in folder.glob("meta/*.json")) <= bake.frame_end - bake.frame_start:
        _missed.add((owner, folder))
    return (owner, folder) in _missed


def relative_ones(modifiers: Iterable[Any]) -> list[tuple[Any, Path]]:
    found = (_on_disk(modifier) for modifier in modifiers if not modifier.id_data.library)
    return [each for each in found if each and each[0].directory.startswith("//") and each[1].exists()]


def point_from(blend: str, bakes: Iterable[tuple[Any, Path]]) -> None:
    """Have each bake's path lead to its folder from that file."""
    for bake, folder in bakes:
        if not Path(bpy.path.abspath(bake.directory, start=str(Path(blend).parent))).exists():
            bake.directory = str(folder)
            with suppress(ValueError):  # it is on another drive
                bake.directory = bpy.path.relpath(str(folder), start=str(Path(blend).resolve().parent))

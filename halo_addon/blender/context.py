"""The scene in hand, and a way to edit it without our own handlers answering."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

_pauses: list[None] = []


def current_context() -> Any:
    return bpy.context


def fps_of(scene: bpy.types.Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def exists(block: bpy.types.ID) -> bool:
    try:
        return bool(block.name)
    except ReferenceError:
        return False


def is_paused() -> bool:
    return bool(_pauses)


@contextmanager
def paused() -> Iterator[None]:
    _pauses.append(None)
    try:
        yield
    finally:
        _pauses.pop()

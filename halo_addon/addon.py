"""Registers the parts with Blender, in order."""

import atexit
from collections.abc import Callable, Sequence
from typing import Any

import bpy

from .blender import gate, properties, runtime
from .ui import adding, keys, panels

_PARTS: tuple[Any, ...] = (properties, gate, runtime, adding)
_CLASSES: tuple[Any, ...] = (*keys.classes, *panels.classes)
_undo: list[Callable[[], None]] = []


def register() -> None:
    if _undo:
        return
    for part in _PARTS:
        part.register()
        _undo.append(part.unregister)
    register_classes, unregister_classes = bpy.utils.register_classes_factory(_CLASSES)
    register_classes()
    command = bpy.utils.register_cli_command("halo", _run_command)
    _undo.extend((unregister_classes, lambda: bpy.utils.unregister_cli_command(command)))
    if not bpy.app.binary_path:  # as a Python module, Blender can hang if it exits with handlers in place
        atexit.register(unregister)


def unregister() -> None:
    atexit.unregister(unregister)
    while _undo:
        _undo.pop()()


def _run_command(arguments: Sequence[str]) -> int:
    from .command.cli import run

    return run(arguments)

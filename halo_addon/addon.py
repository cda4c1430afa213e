"""Registers the parts with Blender, in order."""

import atexit
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import bpy

from .blender import properties, runtime
from .blender.guards import housekeeping, render_guard, scene_guard, undo
from .blender.nodes import gate
from .ui import adding, browser, delivery, handles, hits, keys, overlay, panels, play, shows

_WITH_CLASSES: tuple[Any, ...] = (adding, keys, shows, play, handles, browser, panels, hits, delivery)
_PARTS: tuple[Any, ...] = (properties, gate, runtime, adding, browser, play, overlay)
_WITH_HANDLERS: tuple[Any, ...] = (undo, play, runtime, housekeeping, render_guard, scene_guard)
_teardown: list[Callable[[], None]] = []


def register() -> None:
    if _teardown:
        return
    for cls in (cls for module in _WITH_CLASSES for cls in module.classes):
        bpy.utils.register_class(cls)
        _teardown.append(partial(bpy.utils.unregister_class, cls))
    for part in _PARTS:
        part.register()
        _teardown.append(part.unregister)
    for name, handler in (pair for module in _WITH_HANDLERS for pair in module.HANDLERS):
        getattr(bpy.app.handlers, name).append(handler)
        _teardown.append(partial(_remove_handler, name, handler))
    _teardown.append(partial(bpy.utils.unregister_cli_command, bpy.utils.register_cli_command("halo", _run_command)))
    if not bpy.app.binary_path:  # as a Python module, Blender can hang if it exits with handlers in place
        atexit.register(unregister)


def unregister() -> None:
    atexit.unregister(unregister)
    while _teardown:
        _teardown.pop()()


def _remove_handler(name: str, handler: Any) -> None:
    if handler in (handlers := getattr(bpy.app.handlers, name)):  # a script may have cleared the list
        handlers.remove(handler)


def _run_command(arguments: Sequence[str]) -> int:
    from .command.cli import run

    return run(arguments)

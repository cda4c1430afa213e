"""Registers the parts with Blender, in order."""

import atexit
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import bpy

from .blender import handlers, properties
from .blender.fireworks import lamps
from .blender.guards import housekeeping, render_guard, scene_guard, undo
from .blender.light_pass import rendering
from .blender.nodes import display
from .blender.shows import watching
from .engine import render_engine
from .ripple import handlers as ripple_handlers
from .ripple import panel as ripple_panel
from .ui import (
    adding,
    boxes,
    browser,
    cues,
    delivery,
    fields,
    handles,
    keys,
    light_pass,
    overlay,
    panels,
    play,
    render_panels,
    shapes,
    shows,
    viewport,
)

_WITH_CLASSES: tuple[Any, ...] = (
    render_engine,
    adding,
    keys,
    shapes,
    fields,
    shows,
    play,
    handles,
    browser,
    cues,
    panels,
    ripple_panel,
    delivery,
    boxes,
    light_pass,
    render_panels,
)
_PARTS: tuple[Any, ...] = (
    properties,
    display,
    handlers,
    watching,
    cues,
    render_guard,
    adding,
    browser,
    handles,
    play,
    viewport,
    overlay,
    boxes,
    render_panels,
)
_WITH_HANDLERS: tuple[Any, ...] = (
    undo,
    play,
    watching,
    handlers,
    ripple_handlers,
    lamps,
    housekeeping,
    render_guard,
    scene_guard,
    boxes,
    viewport,
    rendering,
)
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
        atexit.register(_exit)


def unregister() -> None:
    atexit.unregister(_exit)
    while _teardown:
        _teardown.pop()()


def _exit() -> None:
    unregister()
    bpy.app.driver_namespace.clear()  # or 4.5 hangs, once a driver has run Python


def _remove_handler(name: str, handler: object) -> None:
    if handler in (handlers := getattr(bpy.app.handlers, name)):  # a script may have cleared the list
        handlers.remove(handler)


def _run_command(arguments: Sequence[str]) -> int:
    from .command.cli import run

    return run(arguments)

"""Keeps the window's Python out of the frame handler's way during a render.

While any panel draws, Blender forbids writes to scene data, and it does so for every thread. If Python
switches to the render's thread in the middle of a draw, the handler's writes fail. So for the length of a
render, a thread gives way only when it has finished.
"""

import sys

import bpy
from bpy.app.handlers import persistent

from ..light_pass import rendering

SWITCH_INTERVAL = 2.0  # seconds
CHECK_EVERY = 0.5  # seconds

_usual: list[float] = []


@persistent
def _begin(*_: object) -> None:
    if not (_usual or bpy.app.background):
        _usual.append(sys.getswitchinterval())
        sys.setswitchinterval(SWITCH_INTERVAL)


@persistent
def _end(*_: object) -> None:
    if _usual:
        sys.setswitchinterval(_usual.pop())


def _check() -> float:
    """A render that cannot start its movie ends with no handler called."""
    if not bpy.app.is_job_running("RENDER"):
        _end()
        rendering.end()
    return CHECK_EVERY


def register() -> None:
    # Not in `_begin`, which runs in the render's thread, where timers may not be touched.
    bpy.app.timers.register(_check, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(_check):
        bpy.app.timers.unregister(_check)
    _end()


HANDLERS = (("render_init", _begin), ("render_complete", _end), ("render_cancel", _end))

"""Keeps the window's Python out of the frame handler's way during a render.

While any panel draws, Blender forbids writes to scene data, and it does so for every thread. If Python
switches to the render's thread in the middle of a draw, the handler's writes fail. So for the length of a
render, a thread gives way only when it has finished.
"""

import sys
from typing import Any

import bpy
from bpy.app.handlers import persistent

PATIENCE = 2.0  # seconds

_usual: list[float] = []


@persistent
def _begin(*_: Any) -> None:
    if not (_usual or bpy.app.background):
        _usual.append(sys.getswitchinterval())
        sys.setswitchinterval(PATIENCE)


@persistent
def _end(*_: Any) -> None:
    if _usual:
        sys.setswitchinterval(_usual.pop())


HANDLERS = (("render_init", _begin), ("render_complete", _end), ("render_cancel", _end))

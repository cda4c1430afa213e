"""Finds out whether Blender has a working graphics library, without which it aborts in the middle of a render."""

import os
import subprocess
import sys
import tempfile
from functools import cache

import bpy

from ..blender.context import paused
from . import graphics_probe
from .terminal import discarding

ANSWER = "graphics-work"
PATIENCE = 120  # seconds


@cache
def work() -> bool:
    if not _work_in_another_process():
        return False
    # Start them here too, unheard: the first time, Blender reports as an error each OpenGL that it tries in vain.
    with discarding(2), paused():
        return graphics_probe.can_draw()


def _work_in_another_process() -> bool:
    program, script = bpy.app.binary_path, graphics_probe.__file__  # as a Python module, Blender has no program
    command = [program, "-b", "--factory-startup", "-P", script, "--"] if program else [sys.executable, "-P", script]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # for its crash report
        environment = os.environ | {"TMPDIR": folder, "TEMP": folder}
        try:
            done = subprocess.run(
                [*command, ANSWER], input=b"", capture_output=True, cwd=folder, env=environment, timeout=PATIENCE
            )
        except subprocess.TimeoutExpired:
            return False
    return ANSWER.encode() in done.stdout.splitlines()

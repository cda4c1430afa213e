"""Adds one exported stretch of frames to the end of another, with the USD library that Blender ships."""

from importlib import import_module
from pathlib import Path
from typing import Any

import bpy


def _sdf() -> Any:
    if hasattr(bpy.utils, "expose_bundled_modules"):
        bpy.utils.expose_bundled_modules()  # pyright: ignore
    return import_module("pxr.Sdf")


def can_append() -> bool:
    try:
        _sdf()
    except ImportError:
        return False
    return True


def append(whole_path: Path, piece_path: Path, first_frame: int, piece_frame: int) -> None:
    sdf, paths = _sdf(), []
    whole, piece = sdf.Layer.FindOrOpen(str(whole_path)), sdf.Layer.FindOrOpen(str(piece_path))
    piece.Traverse("/", paths.append)
    for path in sorted(path for path in paths if path.IsPropertyPath()):
        new, old = piece.GetAttributeAtPath(path), whole.GetAttributeAtPath(path)
        if not new:
            continue
        if not old:
            sdf.CreatePrimInLayer(whole, path.GetPrimPath())
            sdf.CopySpec(piece, path, whole, path)
            continue
        times, old_times = piece.ListTimeSamplesForPath(path), whole.ListTimeSamplesForPath(path)
        # The exporter leaves out repeated values, so each piece must be pinned where it ends and begins.
        ended = whole.QueryTimeSample(path, old_times[-1]) if old_times else old.default
        begins = piece.QueryTimeSample(path, times[0]) if times else new.default
        if ended is None or (len(times) < 2 and ended == begins):
            continue
        for time, value in ((piece_frame - 1, ended), (piece_frame, begins)):
            whole.SetTimeSample(path, time, value)
        for time in times:
            whole.SetTimeSample(path, time, piece.QueryTimeSample(path, time))
    whole.startTimeCode, whole.endTimeCode = first_frame, piece.endTimeCode
    whole.Save()

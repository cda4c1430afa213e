"""Checks an exported stretch of frames, and adds it to the end of another with the USD library that Blender ships."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import bpy

from ...model.errors import HaloError


def sdf() -> Any:
    if hasattr(bpy.utils, "expose_bundled_modules"):
        bpy.utils.expose_bundled_modules()  # pyright: ignore
    import_module("pxr.Usd")  # which the exporter needs to hand over its stage
    return import_module("pxr.Sdf")


def can_append() -> bool:
    try:
        sdf()
    except ImportError:
        return False
    return True


def is_whole(path: Path) -> bool:
    """Blender says nothing when the disk fills up. Text ends by closing the root, and binary with its contents."""
    size = path.stat().st_size
    with path.open("rb") as file:
        if path.suffix == ".usda":
            file.seek(max(size - 8, 0))
            return file.read().rstrip().endswith(b"\n}")
        contents = file.seek(int.from_bytes(file.read(24)[16:], "little"))
        sections = int.from_bytes(file.read(8), "little")
        return sections > 0 and size >= contents + 8 + 32 * sections


@contextmanager
def appending_to(whole_path: Path, first_frame: int) -> Iterator[None]:
    """Divert the exporter's frames to the end of a file. Its own is left empty, so nothing is written twice."""
    outcome: list[Exception | None] = []

    class Divert(bpy.types.USDHook):
        bl_idname = bl_label = "halo_fx_append"

        @staticmethod
        def on_export(context: Any) -> bool:
            piece = context.get_stage().GetRootLayer()
            try:
                append(whole := sdf().Layer.FindOrOpen(str(whole_path)), piece, first_frame)
                if not whole.Save():
                    raise OSError("the file could not be saved")
                outcome.append(None)
            except Exception as error:  # Blender would only print it
                outcome.append(error)
            piece.Clear()
            return True

    bpy.utils.register_class(Divert)  # pyright: ignore
    try:
        yield
    finally:
        bpy.utils.unregister_class(Divert)  # pyright: ignore
    if outcome != [None]:
        reason = " ".join(str(outcome[0]).split()) if outcome else "Blender did not hand them over"
        raise HaloError(f"The frames from {first_frame} on could not be added to the export: {reason}.")


def attributes(layer: Any) -> list[Any]:
    paths: list[Any] = []
    layer.Traverse("/", paths.append)
    return [found for path in sorted(paths) if path.IsPropertyPath() and (found := layer.GetAttributeAtPath(path))]


def append(whole: Any, piece: Any, piece_frame: int) -> None:
    for new in attributes(piece):
        old = whole.GetAttributeAtPath(path := new.path)
        if not old:
            sdf().CreatePrimInLayer(whole, path.GetPrimPath())
            sdf().CopySpec(piece, path, whole, path)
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
    whole.endTimeCode = piece.endTimeCode

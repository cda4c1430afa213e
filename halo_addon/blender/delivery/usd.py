"""Checks, colours and joins exported stretches of frames, with the USD library that Blender ships."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.errors import HaloError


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
def editing(edit: Callable[[Any], None]) -> Iterator[None]:
    """Hand the exporter's layer to `edit`, just before the exporter saves it."""
    outcome: list[Exception | None] = []

    class Hook(bpy.types.USDHook):
        bl_idname = bl_label = "halo_fx_export"

        @staticmethod
        def on_export(context: Any) -> bool:
            try:
                edit(context.get_stage().GetRootLayer())
                outcome.append(None)
            except Exception as error:  # Blender would only print it
                outcome.append(error)
            return True

    bpy.utils.register_class(Hook)  # pyright: ignore
    try:
        yield
    finally:
        bpy.utils.unregister_class(Hook)  # pyright: ignore
    if outcome != [None]:
        reason = " ".join(str(outcome[0]).split()) if outcome else "Blender did not hand over its frames"
        raise HaloError(f"The export could not be completed: {reason}.")


def add_display_colors(layer: Any) -> None:
    """Other programs show `displayColor`, which ends at 1. Brighter light is dimmed to that, and keeps its hue."""

    def displayed(colors: Any) -> Any:
        light = np.asarray(colors)[:, :3].clip(0)
        brightest = np.maximum(np.maximum(light[:, 0], light[:, 1]), np.maximum(light[:, 2], 1))
        return import_module("pxr.Vt").Vec3fArray.FromNumpy(light / brightest[:, None])

    for color in (each for each in attributes(layer) if each.name == "primvars:color"):
        shown = sdf().AttributeSpec(color.owner, "primvars:displayColor", sdf().ValueTypeNames.Color3fArray)
        shown.SetInfo("interpolation", color.GetInfo("interpolation"))
        if color.HasDefaultValue():
            shown.default = displayed(color.default)
        for time in layer.ListTimeSamplesForPath(color.path):
            layer.SetTimeSample(shown.path, time, displayed(layer.QueryTimeSample(color.path, time)))


def append_to_file(path: Path, piece: Any, piece_frame: int) -> None:
    append(whole := sdf().Layer.FindOrOpen(str(path)), piece, piece_frame)
    if not whole.Save():
        raise OSError("the file could not be saved")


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

"""How large a bake or an export will be, and how to cut it into pieces that fit in memory."""

import shutil
from pathlib import Path
from typing import Any

from bpy.types import Mesh, PointCloud

from ...core.errors import HaloError
from ...kernels.trails import LEFT

PIECE = 128_000_000  # bytes that Blender is given to hold at a time
_BYTES = {"FLOAT": 4, "INT": 4, "FLOAT2": 8, "INT32_2D": 8, "FLOAT_VECTOR": 12, "FLOAT_COLOR": 16}
_MOVING = ("position", "velocity", "color", *LEFT)
_EMITTED = ("age", "radius", "tint")  # of an emitter, these change too


def of_data(data: Mesh | PointCloud) -> tuple[int, int]:
    """Bytes that are stored once, and bytes that are stored for each frame."""
    attributes: Any = data.attributes
    sizes = {each.name: _BYTES.get(each.data_type, 1) * len(each.data) for each in attributes}
    moving = sum(sizes.get(name, 0) for name in (*_MOVING, *(_EMITTED if "age" in sizes else ())))
    return sum(sizes.values()) - moving, moving + 1000


def in_pieces(frames: range, each_frame: int) -> list[range]:
    length = min(max(PIECE // each_frame, 2), 1000)
    return [frames[start : start + length] for start in range(0, len(frames), length)]


def in_words(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 0.1):.1f} MB"


def require_room(folder: Path, size: int) -> None:
    existing = next(each for each in (folder, *folder.parents) if each.exists())
    if (free := shutil.disk_usage(existing).free) < size:
        raise HaloError(f"{existing}: This needs about {in_words(size)}, and the disk has {in_words(free)} free.")

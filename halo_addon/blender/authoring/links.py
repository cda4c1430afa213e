"""Turns the text of a Link setting into Blender's data, and back."""

from pathlib import Path
from typing import Any

import bpy

from ...core.errors import unknown
from ...core.settings import Link
from ..paths import existing_file


def resolve(link: Link, value: object) -> Any:
    if not isinstance(value, str):
        return value
    if not value:
        return None
    if link.is_file:
        return _load(link.data_type, existing_file(value))
    if value not in bpy.data.objects:
        raise unknown("object", value, bpy.data.objects.keys())
    return bpy.data.objects[value]


def _load(data_type: str, path: Path) -> Any:
    from ..sources import images, texts

    return images.load(path) if data_type == "Image" else texts.load_font(path)

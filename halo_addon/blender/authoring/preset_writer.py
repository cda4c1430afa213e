"""Saves an effect as a preset, with a copy of any picture or font that it could not find again."""

import re
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Image, Object, VectorFont

from ...core.errors import HaloError
from ...core.files import refuse_existing, replacing
from ...effects import presets
from .. import paths, properties, runtime, working_space
from ..nodes import shading
from . import preset_files


def write(obj: Object, path: Path, overwrite: bool) -> None:
    """Write a preset that gives this look again: all of its files, or on an error none."""
    refuse_existing(path, overwrite)
    live = runtime.live_of(obj)
    effect, values = live.effect, live.reader.read(obj)
    settings = {setting.name: getattr(values, setting.name) for setting in effect.plain if setting.portable}
    for gradient in effect.gradients:
        if node := shading.ramp_node(obj, gradient.name):
            settings[gradient.name] = shading.read_stops(node.color_ramp)
    portable = working_space.settings_to_scene(effect, settings, backward=True)
    settings = {name: _tidy(value) for name, value in portable.items()}
    effect.complete(settings)  # the panel allows some values that loading would refuse
    copies: dict[Path, bytes] = {}
    for link in effect.links:
        block = getattr(properties.settings_of(obj), link.name)
        if link.portable and block and not paths.is_built_in(block):
            settings[link.name] = _file_for(block, link.name, path, copies).as_posix()
    text, written = presets.dumps(effect, settings), []
    try:
        for file, content in copies.items():
            with replacing(file, overwrite=False) as partial:
                partial.write_bytes(content)
            written.append(file)
        with replacing(path, overwrite) as partial:
            partial.write_text(text, encoding="utf-8")
    except BaseException:
        for file in written:
            file.unlink()
        raise


def _file_for(block: Image | VectorFont, role: str, preset: Path, copies: dict[Path, bytes]) -> Path:
    """Its file, relative to the preset. If the preset's folder has no such file yet, adds one to `copies`."""
    content, suffix = preset_files.content_of(block)
    folder, own = preset.parent.resolve(), paths.file_of(block)
    if own and own.is_relative_to(folder) and _holds(own, content):
        relative = own.relative_to(folder)
        if "\\" not in relative.as_posix():  # which would be read as a separator
            return relative
    stem = re.sub(r"[^\w -]", "_", preset.stem)
    names = (folder / f"{stem}-{role}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    file = next(name for name in names if _holds(name, content) or not (name.exists() or name.is_symlink()))
    if not file.exists():
        copies[file] = content
    return Path(file.name)


def _holds(file: Path, content: bytes) -> bool:
    try:
        return file.is_file() and file.stat().st_size == len(content) and file.read_bytes() == content
    except OSError as error:
        raise HaloError(f"{file}: {error.strerror}.") from None


def _tidy(value: object) -> Any:
    """Write float32 values in the fewest digits that give them back."""
    if isinstance(value, tuple):
        return [_tidy(part) for part in value]
    return float(str(np.float32(value))) if isinstance(value, float) else value

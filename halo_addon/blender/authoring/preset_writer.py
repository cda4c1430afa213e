"""Saves an effect as a preset, with a copy of any picture or font that it could not find again."""

import re
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Image, Object, VectorFont

from ...core.effect import Effect
from ...core.errors import HaloError
from ...core.files import refuse_existing, replacing
from ...core.settings import Link
from ...effects import presets, shapes
from ...timeline.moment import Moment
from .. import compat, paths, properties, runtime, working_space
from ..nodes import shading
from ..stores import store_of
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

    def as_file(link: Link, block: Image | VectorFont) -> str | None:
        return None if paths.is_built_in(block) else _file_for(block, link.name, path, copies).as_posix()

    for link in (link for link in effect.links if link.portable):
        if value := link.with_files(store_of(link).read(properties.settings_of(obj)), as_file):
            settings[link.name] = _tidy(value)
    text, written = presets.dumps(effect, settings, _story(obj, effect, live.reader.now())), []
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


def _story(obj: Object, effect: Effect, moment: Moment) -> dict[str, presets.Keys]:
    """In seconds from the start, the keys of an effect that morphs, dissolves or writes itself on."""
    data = obj.animation_data
    curves = {curve.data_path: curve for curve in (data and compat.curves(data.action, data)) or () if not curve.mute}
    found = {
        name: [_tidy(((key.co.x - moment.start) / moment.fps, key.co.y)) for key in curve.keyframe_points]
        for name in (each.name for each in presets.keyable(effect))
        if (curve := curves.get(properties.data_path(effect, name))) and curve.keyframe_points
    }
    return found if found.keys() & set(shapes.TIMED) else {}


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
    free = (name for name in names if copies.get(name, content) == content)
    file = next(name for name in free if _holds(name, content) or not (name.exists() or name.is_symlink()))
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
    if isinstance(value, tuple | list):
        return [_tidy(part) for part in value]
    if isinstance(value, dict):
        return {name: _tidy(part) for name, part in value.items()}
    if isinstance(value, Object):  # a shape, which is looked for by its name
        return value.name
    return float(str(np.float32(value))) if isinstance(value, float) else value

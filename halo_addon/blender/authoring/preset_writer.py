"""Reads an effect back as a preset."""

from pathlib import Path
from typing import Any

import numpy as np

from ...effects import presets
from .. import properties, runtime
from ..nodes import shading
from . import links


def as_preset(obj: Any, path: Path, description: str = "") -> str:
    """The text of a preset, to be saved at `path`, that gives this look again."""
    live = runtime.live_of(obj)
    effect, values = live.effect, live.read(obj)
    settings = {setting.name: _tidy(getattr(values, setting.name)) for setting in effect.plain if setting.portable}
    for gradient in effect.gradients:
        if node := shading.ramp_node(obj, gradient.name):
            settings[gradient.name] = _tidy(shading.read_stops(node.color_ramp))
    for link in effect.links:
        if link.portable and (file := links.file_of(getattr(properties.settings_of(obj), link.name))):
            settings[link.name] = str(file.relative_to(path.parent) if file.is_relative_to(path.parent) else file)
    return presets.dumps(effect, settings, description)


def _tidy(value: Any) -> Any:
    """Write float32 values in the fewest digits that give them back."""
    if isinstance(value, tuple):
        return [_tidy(part) for part in value]
    return float(str(np.float32(value))) if isinstance(value, float) else value

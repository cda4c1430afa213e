"""Keys a setting from a sound's loudness."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np
from bpy.types import Object

from ...arrays import Array
from ...core.errors import HaloError
from ...core.settings import Integer, Number, Switch, check_all, defaults, find
from ...effects import following
from ...sound import spectrum as analysis
from .. import paths, properties, runtime
from ..context import current_context, fps_of
from . import keys, sound


def follow(
    obj: Object, name: str, file: PathLike[str] | str, low: float, high: float, options: Mapping[str, Any]
) -> int:
    """Returns the number of keys. They run from `low` in silence to `high` where the band is loudest."""
    effect, scene = runtime.live_of(obj).effect, current_context().scene
    setting = find(effect.settings, name)
    if not (isinstance(setting, Number | Switch) and setting.use.keyable):
        raise HaloError(f"'{name}' takes no keys or is not a number, so it cannot follow a sound.")
    low, high = (float(setting.check(round(value) if isinstance(setting, Integer) else value)) for value in (low, high))
    plan = defaults(following.OPTIONS) | check_all(following.OPTIONS, options, "option")
    path, fps = paths.existing_file(file), fps_of(scene)
    try:
        level = analysis.loudness(sound.samples(path), plan["lowest"], plan["highest"], plan["release"], fps)
    except analysis.EmptyBand as error:
        raise HaloError(f"{path}: {error}") from None
    frames, level = _as_played(level, sound.spans(scene, path))
    is_switch = isinstance(setting, Switch)
    values = low + (high - low) * (level > 0.5 if is_switch else level)
    points = list(zip(frames.tolist(), values.tolist(), strict=True))
    points = keys.changes(points) if is_switch else points
    keys.write(
        obj, properties.data_path(effect, name), points, "CONSTANT" if is_switch else "LINEAR", until=float(frames[-1])
    )
    sound.play_in_scene(scene, path)
    return len(points)


def _as_played(level: Array, spans: Sequence[sound.Span]) -> tuple[Array, Array]:
    """The frames, and the level in each. It is 0 between strips, and just outside an end that is trimmed."""
    first = min(span.first - (span.first > span.zero + 0.5) for span in spans)
    frames = np.arange(first, max(first + 1, *(min(span.stop + 1, span.zero + len(level)) for span in spans)))
    played = np.zeros(len(frames))
    for span in spans:
        own = np.interp(frames - span.zero, np.arange(len(level)), level, right=0)
        played = np.maximum(played, own * span.holds(frames))
    return frames, played

"""A picture firework's cells: from its text, its picture, or the built-in design."""

import math
from collections.abc import Hashable, Mapping
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from bpy.types import Object, Scene

from ...arrays import Array
from ...core.effect import Values
from ...core.errors import HaloError, brief
from ...core.recent import Recent
from ...effects import common, features
from ...pictures import cells, design
from ...timeline.moment import Moment
from .. import properties, working_space
from ..particles.geometry import cells_node
from . import images, texts
from .source import Source, weighed

KEPT = 4
FEWEST_FOR_TEXT = 140  # columns, with which curved letters look smooth
ROUNDING = 0.08  # of a cell's light


# The last few pictures, so that a slider, or the shells of a show, need not read one again.
_shared: WeakValueDictionary[str, Recent[Array]] = WeakValueDictionary()  # it goes when the last firework does


class PictureSource(Source):
    def __init__(self) -> None:
        super().__init__()
        self._recent = _shared.setdefault("pictures", Recent(KEPT))
        self._space = working_space.from_rec709()

    def inspect(self, obj: Object, evaluated: Object, scene: Scene) -> None:
        self._space = working_space.from_rec709()

    def _picture_stamp(self, obj: Object, values: Values) -> Hashable:
        settings = properties.settings_of(obj)
        if values.text:
            return values.text, settings.font and settings.font.session_uid
        return settings.picture and images.stamp(settings.picture), values.background

    def stamp(self, obj: Object, moment: Moment) -> Hashable:
        values = moment.values
        return (
            self._picture_stamp(obj, values),
            values.columns or -_most_columns(values),
            values.circle,
            values.background,
            values.brighten,
            values.blend,
            self._space,
        )

    def digest(self, obj: Object, moment: Moment) -> list[float]:
        return weighed(self.read(obj, moment))

    def notice(self, obj: Object, changed: Mapping[int, Any]) -> bool:
        picture = properties.settings_of(obj).picture
        return picture is not None and picture.session_uid in changed

    def load(self, obj: Object, moment: Moment) -> Any:
        values = moment.values
        settings, stamp = properties.settings_of(obj), self._picture_stamp(obj, values)
        picture = self._recent.get(stamp, lambda: _picture(settings, values))
        columns = values.columns or min(_columns_for(picture, settings, values), _most_columns(values))
        try:
            is_auto, covers = values.background == "AUTO", features.covers(values.blend)
            found = cells.cells(picture, columns, values.circle, is_auto, covers, values.brighten)
        except HaloError as error:
            name = f"The text {brief(values.text)}" if values.text else images.name_of(settings.picture)
            raise HaloError(f"{name}: {error}.") from None
        working_space.pixels_to_scene(found)
        return _as_held(obj, found) if values.text else found


def _columns_for(picture: Array, settings: Any, values: Values) -> int:
    if values.text:
        return max(cells.columns_for(picture), FEWEST_FOR_TEXT)
    return cells.columns_for(picture) if settings.picture else cells.FEWEST_COLUMNS


def _most_columns(values: Values) -> int:
    """That stay within the limit on points."""
    return math.isqrt(common.MAX_COUNT // (4 * (values.trail_steps + 1)))


def _as_held(obj: Object, found: Array) -> Array:
    """The cells that the file holds, if they differ only by rounding.

    Another version may draw a letter's edge a hair apart. One spark more would then reshuffle all, and outdate a bake.
    """
    image = node.image if (node := cells_node(obj)) else None
    if not image or image.size[:] != found.shape[1::-1]:
        return found
    held = np.empty_like(found)
    image.pixels.foreach_get(held.ravel())
    return held if np.abs(held - found)[..., :3].max() < ROUNDING else found


def _picture(settings: Any, values: Values) -> Any:
    if values.text:
        return texts.picture(values.text, settings.font)
    if settings.picture is None:
        return design.built_in()
    return images.picture(settings.picture, values.background == "AUTO")

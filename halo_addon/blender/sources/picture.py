"""A picture firework's cells: from its text, its picture, or the built-in design."""

import zlib
from collections.abc import Hashable, Mapping
from typing import Any

from ...kernels import cells, drawing
from ...kernels.moment import Moment
from ...model.effect import Values
from ...model.errors import HaloError, brief
from .. import properties
from . import images, outlines
from .source import CachedSource

# The last few pictures, so that a slider, or the shells of a show, need not read one again.
_recent: dict[Hashable, Any] = {}
KEPT = 4


class Source(CachedSource):
    def _picture_stamp(self, obj: Any, values: Values) -> Hashable:
        settings = properties.settings_of(obj)
        if values.text:
            return values.text, settings.font and settings.font.session_uid
        return settings.picture and images.stamp(settings.picture), values.background

    def stamp(self, obj: Any, moment: Moment) -> Hashable:
        values = moment.values
        return self._picture_stamp(obj, values), values.columns, values.circle, values.background

    def digest(self, obj: Any, moment: Moment) -> Any:
        cells = self.read(obj, moment)
        return zlib.crc32(cells[..., 3].astype(bool).tobytes()), cells.shape, round(float(cells.mean()), 4)

    def notice(self, obj: Any, changed: Mapping[int, Any]) -> bool:
        picture = properties.settings_of(obj).picture
        return picture is not None and picture.session_uid in changed

    def load(self, obj: Any, moment: Moment) -> Any:
        values = moment.values
        settings, stamp = properties.settings_of(obj), self._picture_stamp(obj, values)
        try:
            if stamp not in _recent:
                _recent[stamp] = _picture(settings, values)
                if len(_recent) > KEPT:
                    del _recent[next(iter(_recent))]
            return cells.cells(_recent[stamp], values.columns, values.circle, values.background == "AUTO")
        except HaloError as error:
            name = f"The text {brief(values.text)}" if values.text else images.name_of(settings.picture)
            raise HaloError(f"{name}: {error}.") from None


def _picture(settings: Any, values: Values) -> Any:
    if values.text:
        return outlines.paint_text(values.text.replace("\\n", "\n"), settings.font)
    if settings.picture is None:
        return drawing.built_in_design()
    picture = images.read(settings.picture)
    return cells.without_background(picture) if values.background == "AUTO" else picture

"""Joins exported stretches of frames into one .usda, without ever holding them all.

The format lists all frames of one attribute before the next, so they wait in small files until the end.
"""

import re
from pathlib import Path
from typing import Any

from . import usd

_FIRST_MARK = 10**9  # minus this is a frame that no scene has
_OPENING = b".timeSamples = {\n"


class Joiner:
    def __init__(self, folder: Path) -> None:
        self._sdf, self._folder = usd.sdf(), folder
        self._rest = self._sdf.Layer.CreateAnonymous(".usda")  # all but the frames that have been set aside
        self._aside: dict[Any, list[Path]] = {}  # by attribute

    def add(self, piece: Any, first_frame: int) -> None:
        """Takes a layer in memory. One from a file would keep that file open, and Windows could not delete it."""
        rest = self._rest
        if rest.empty:
            rest.TransferContent(piece)
        else:
            usd.append(rest, piece, first_frame)
        for number, attribute in enumerate(usd.attributes(rest)):
            # The last frame stays, as the next piece is compared with it.
            if times := rest.ListTimeSamplesForPath(attribute.path)[:-1]:
                self._set_aside(attribute, times, self._folder / f"{first_frame}.{number}.usda")

    def _set_aside(self, attribute: Any, times: list[float], path: Path) -> None:
        alone, where = self._sdf.Layer.CreateAnonymous(".usda"), attribute.path
        self._sdf.JustCreatePrimAttributeInLayer(alone, where, attribute.typeName)
        for time in times:
            alone.SetTimeSample(where, time, self._rest.QueryTimeSample(where, time))
            self._rest.EraseTimeSample(where, time)
        try:
            alone.Export(str(path))
        except RuntimeError as error:
            raise OSError(" ".join(str(error).split())) from None
        self._aside.setdefault(where, []).append(path)

    def write(self, path: Path) -> None:
        """An empty frame marks where each attribute's lines belong."""
        marked = dict(enumerate(self._aside, _FIRST_MARK))
        for mark, where in marked.items():
            self._rest.SetTimeSample(where, -mark, self._sdf.ValueBlock())
        with path.open("wb") as whole:
            for line in self._rest.ExportToString().encode().splitlines(keepends=True):
                if mark := re.fullmatch(rb" +-(\d{10}): None,\n", line):
                    whole.writelines(map(_read_frames, self._aside[marked[int(mark[1])]]))
                else:
                    whole.write(line)


def _read_frames(path: Path) -> memoryview:
    text = path.read_bytes()
    path.unlink()
    return memoryview(text)[text.index(_OPENING) + len(_OPENING) : text.rindex(b",\n") + 2]

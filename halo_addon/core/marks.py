"""Marks a picture or a movie with the shot that it shows, in a comment at its end that other programs skip."""

import os
import re
import zlib
from pathlib import Path

_LABEL = b"Halo FX shot\0"
_TAIL = 128  # bytes in which a mark is found


def write(path: Path, shot: str) -> None:
    """`shot` is an even number of hex digits, and the file is whole."""
    mark = _LABEL + shot.encode() + b"."
    with path.open("rb+") as file:
        kind, size = file.read(4), file.seek(0, os.SEEK_END)
        if kind == b"\x89PNG":  # a text chunk, before the last chunk
            kept, comment = 12, len(mark).to_bytes(4) + b"tEXt" + mark + zlib.crc32(b"tEXt" + mark).to_bytes(4)
        elif kind[:2] == b"\xff\xd8":  # a comment, before the end of the image
            kept, comment = 2, b"\xff\xfe" + (len(mark) + 2).to_bytes(2) + mark
        elif kind == b"RIFF":  # one more chunk, which the length in the header must include
            kept, comment = 0, b"halo" + len(mark).to_bytes(4, "little") + mark
            file.seek(4)
            file.write((size + len(mark)).to_bytes(4, "little"))
        else:  # a free box to an .mp4. An .exr is read by its table of offsets, which does not lead here.
            kept, comment = 0, (len(mark) + 8).to_bytes(4) + b"free" + mark
        file.seek(size - kept)
        end = file.read()
        file.seek(size - kept)
        file.write(comment + end)


def read(path: Path) -> str | None:
    """None if it has no mark, and "" if the mark is cut short."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _TAIL, 0))
        found = re.search(_LABEL + rb"(?:([0-9a-f]+)\.)?", file.read())
    return (found[1] or b"").decode() if found else None

"""Marks a picture or a movie with the shot that it shows, in a comment at its end that other programs skip."""

import os
import re
import zlib
from pathlib import Path

from .file_checks import HEAD, webm_length_at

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
        elif kind == b"GIF8":  # a comment, before the ";" at the end
            kept, comment = 1, b"!\xfe" + len(mark).to_bytes(1) + mark + b"\0"
        elif kind == b"\x1a\x45\xdf\xa3":  # a .webm's Void element, which the length in the header must include
            kept, comment = 0, b"\xec" + (0x80 | len(mark)).to_bytes(1) + mark
            file.seek(0)
            at = file.seek(webm_length_at(file.read(HEAD)))
            file.write((size + len(comment) - at - 7).to_bytes(7))
        else:  # a free box to an .mp4 or a .mov. No reader of an .exr or a .tif looks this far.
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

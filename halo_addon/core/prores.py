"""Blender encodes ProRes as Rec.709 without saying so. Other programs take it for Rec.601, and shift its hues."""

import mmap
import re
from pathlib import Path

# A frame's header, as far as its primaries, transfer function and matrix, where those are 0 or 2: not stated.
_UNLABELLED = re.compile(rb"icpf\0[\x14\x54\x94]\0[\0\1][\w ]{4}.{6}([\0\2]{3})", re.DOTALL)


def label_as_rec709(path: Path) -> None:
    """A .mov of any other codec stays as it is."""
    with path.open("rb+") as file, mmap.mmap(file.fileno(), 0) as data:
        for at in [header.start(1) for header in _UNLABELLED.finditer(data)]:
            data[at : at + 3] = b"\1\1\1"

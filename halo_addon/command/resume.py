"""Tells the finished files of this shot from those of any other, for --resume."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import bpy

from ..core import marks
from ..core.errors import HaloError
from ..core.file_checks import file_is_whole
from ..core.files import refuse_existing

LARGE = 256_000_000  # bytes past which a file is known by its size and date, and not read


def digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


def _content(path: Path) -> str:
    try:
        if (stat := path.stat()).st_size > LARGE:
            return digest(stat.st_size, int(stat.st_mtime))
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:  # it is missing, or a folder
        return ""


def identify(sources: Iterable[Path], options: object) -> str:
    """A digest of the open shot. No folder goes into it, as each worker of a farm may have its own."""
    used = {Path(path) for path in bpy.utils.blend_paths(absolute=True)}
    packed = [block.packed_file for block in (*bpy.data.images, *bpy.data.fonts) if block.packed_file]
    return digest(
        options,
        [_content(path) for path in sources],
        sorted((path.name, _content(path)) for path in used),
        [hashlib.sha256(file.data).hexdigest() for file in packed],  # pyright: ignore
    )


class Policy(NamedTuple):
    """What to do about files that exist."""

    overwrite: bool = False
    resume: bool = False
    shot: str = ""

    def is_finished(self, path: Path) -> bool:
        """Whether the file is to be kept. Refuses one that can be neither kept nor replaced."""
        refuse_existing(path, self.overwrite or self.resume)
        if not (self.resume and path.exists() and file_is_whole(path)):
            return False
        mark = marks.read(path)
        if mark not in (self.shot, "") and not self.overwrite:
            raise _other_shot(path)
        return mark == self.shot

    def refuse_other_shots(self, neighbours: Iterable[Path]) -> None:
        """The chunks of a farm share a folder, and must all be of one shot."""
        for path in neighbours if self.resume and not self.overwrite else ():
            if marks.read(path) not in (self.shot, "", None):
                raise _other_shot(path)


def _other_shot(path: Path) -> HaloError:
    return HaloError(f"{path} is from another shot, or other settings. Render elsewhere, or add --overwrite.")

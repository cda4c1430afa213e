"""Writes files so that a finished name always holds a finished file."""

import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import HaloError


def refuse_existing(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise HaloError(f"{path} is a folder.")
    if path.exists() and not overwrite:
        raise HaloError(f"{path} exists. Pass --overwrite (overwrite=True in Python) to replace it.")


@contextmanager
def replacing(path: Path, overwrite: bool) -> Iterator[Path]:
    """Yields a hidden file to write, which takes the name `path` only if all goes well."""
    refuse_existing(path, overwrite)
    # Not named after the target, in which Blender would expand "#" and "{}".
    partial = path.with_name(f".halo-partial-{os.getpid()}-{os.urandom(4).hex()}{path.suffix.lower()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch()
        yield partial
        if not partial.stat().st_size:
            raise HaloError(f"{path}: Blender wrote nothing.")
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise HaloError(f"{path}: {error.strerror or error}.") from None
    finally:
        if partial.exists():
            partial.unlink()


def is_whole_picture(path: Path) -> bool:
    """Whether a picture runs to the end that its format promises. Blender fills in a cut one without a word."""
    if not path.is_file() or path.stat().st_size < 16:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if data[:4] == b"\x89PNG":
            return data.rfind(b"\0\0\0\0IEND\xaeB`\x82") > 0
        if data[:2] == b"\xff\xd8":
            return _jpeg_ends(data)
        if data[:4] == b"RIFF":
            return int.from_bytes(data[4:8], "little") + 8 <= len(data)
        if data[:4] == b"v/1\x01":
            return _exr_ends(data)
        return any(data[:16])


def _jpeg_ends(data: mmap.mmap) -> bool:
    # Walk the segments to the first scan, past any thumbnail with an end of its own.
    at = 2
    while at + 4 <= len(data) and data[at + 1] != 0xDA:
        at += 1 if data[at + 1] == 0xFF else 2 + int.from_bytes(data[at + 2 : at + 4], "big")
    return data.find(b"\xff\xd9", at) > 0


def _exr_ends(data: mmap.mmap) -> bool:
    """The table of chunks is filled in last, and the final chunk states its own length."""
    multipart, tiled, at = data[5] & 0x10, data[5] & 0x02, 8
    while at < len(data) and (data[at] or (multipart and data[at + 1 : at + 2] != b"\0")):
        if not data[at]:
            at += 1
            continue
        at = data.find(b"\0", data.find(b"\0", at) + 1) + 1
        if not at:
            return False
        at += 4 + int.from_bytes(data[at : at + 4], "little")
    at += 2 if multipart else 1
    chunks, first = [], len(data)
    while at < first:
        chunks.append(int.from_bytes(data[at : at + 8], "little"))
        at, first = at + 8, min(first, chunks[-1])
    if not chunks or not first:
        return False
    size_at = max(chunks) + (4 if multipart else 0) + (16 if tiled else 4)
    return size_at + 4 + int.from_bytes(data[size_at : size_at + 4], "little") <= len(data)

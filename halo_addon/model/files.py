"""Writes files so that a finished name always holds a finished file."""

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
        if path.exists():  # so that a power cut cannot take both the old file and the new
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise HaloError(f"{path}: {error.strerror or error}.") from None
    finally:
        if partial.exists():
            partial.unlink()

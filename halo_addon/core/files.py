"""Writes files so that a finished name always holds a finished file."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import HaloError

_unfinished: list[Callable[[], object]] = []


def refuse_existing(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise HaloError(f"{path} is a folder.")
    if path.exists() and not overwrite:
        raise HaloError(f"{path} exists. Pass --overwrite (overwrite=True in Python) to replace it.")


@contextmanager
def unfinished(undo: Callable[[], object]) -> Iterator[None]:
    """Calls `undo` if the work inside fails, or if the process has to end in the middle of it."""
    _unfinished.append(undo)
    try:
        yield
    except BaseException:
        with suppress(OSError):
            undo()
        raise
    finally:
        _unfinished.remove(undo)


def undo_unfinished() -> None:
    for undo in reversed(_unfinished):
        with suppress(OSError):
            undo()


def put_in_place(partial: Path, path: Path) -> None:
    if path.exists():  # so that a power cut cannot take both the old file and the new
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
    partial.replace(path)


def _hidden_name() -> str:
    return f".halo-partial-{os.getpid()}-{os.urandom(4).hex()}"


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HaloError(f"{path}: {error.strerror or error}.") from None


@contextmanager
def replacing(path: Path, overwrite: bool) -> Iterator[Path]:
    """Yields a hidden file to write, which takes the name `path` only if all goes well."""
    refuse_existing(path, overwrite)
    partial = path.with_name(_hidden_name() + path.suffix.lower())
    with _writing(path), unfinished(partial.unlink):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch()
        yield partial
        if not partial.stat().st_size:
            raise HaloError(f"{path}: Blender wrote nothing.")
        put_in_place(partial, path)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yields a hidden folder, which is deleted afterwards."""
    folder = parent / _hidden_name()
    with _writing(parent), unfinished(lambda: shutil.rmtree(folder, ignore_errors=True)):
        folder.mkdir(parents=True)
        yield folder
        shutil.rmtree(folder)

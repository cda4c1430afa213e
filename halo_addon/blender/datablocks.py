"""Cleans up the data-blocks that a piece of work has made."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import ID, Image

from .context import paused

_KINDS = (
    "objects",
    "pointclouds",
    "meshes",
    "curves",
    "materials",
    "node_groups",
    "images",
    "fonts",
    "actions",
    "collections",
    "sounds",
)

EDITION = "halo_fx_edition"

Made = Callable[[str], list[Any]]


def _from_now() -> Made:
    marker = bpy.data.texts.new("Halo FX")  # session_uid only grows, so this dates what follows
    since = marker.session_uid
    bpy.data.texts.remove(marker)
    return lambda kind: [block for block in getattr(bpy.data, kind) if block.session_uid > since]


@contextmanager
def temporary(keep_on_success: bool = False) -> Iterator[Made]:
    """Delete every data-block that is made inside. Yields a function that lists those of a kind."""
    made, keep = _from_now(), False
    with paused():
        try:
            yield made
            keep = keep_on_success
        finally:
            if not keep:
                bpy.data.batch_remove([block for kind in _KINDS for block in made(kind)])


def all_or_nothing() -> Any:
    """On an error, delete every data-block that was made inside."""
    return temporary(keep_on_success=True)


def discard(block: ID | None) -> None:
    """Delete a data-block that we made, unless something else has come to use it."""
    if block is not None and not block.users:
        if isinstance(block, Image):  # a click may replace one, so skip the slow search of the whole file
            bpy.data.images.remove(block, do_unlink=False)
        else:
            bpy.data.batch_remove([block])


def discard_all(blocks: list[Any]) -> None:
    """At once, as Blender searches the whole file each time."""
    if unused := [block for block in blocks if not block.users]:
        bpy.data.batch_remove(unused)


def only_used_by(blocks: list[ID], parts: Callable[[ID], list[ID]]) -> list[ID]:
    """The blocks, and those of their parts, and of the parts' parts, that nothing else uses."""
    found, uses = list(blocks), Counter[ID]()
    for block in found:
        for part in parts(block):
            uses[part] += 1
            if uses[part] == part.users:
                found.append(part)
    return found


def retire(block: ID | None, owner: Any) -> None:
    """Discard a data-block that `owner` may have replaced with another.

    A later one can be given its address, and undo would then assume that the owner is unchanged.
    """
    if block is not None and not block.users:
        owner[EDITION] = block.session_uid
        discard(block)

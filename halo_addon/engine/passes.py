"""The depth pass and Cryptomatte. As in Cycles, particles are in them only if they cover what is behind them."""

import json
import struct
from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Array
from . import covering, occluders
from .contents import Contents
from .draw_particles import Output
from .frame import CLEAR, Picture
from .view import View

NOTHING = 1e10  # the depth of the sky, as Blender's own engines give it
_WORD = 0xFFFFFFFF


def _drawn(pieces: Sequence[covering.Piece], view: View, hidden_by: object) -> Array:
    picture = Picture(view.size, CLEAR)
    with picture.adding():
        covering.draw(pieces, view, hidden_by)
    return picture.pixels().reshape(-1, 4)


def depth(contents: Contents, view: View) -> Array:
    """The distance to the nearest surface, or to a particle in front of it that hides at least half of the pixel."""
    surfaces = Picture(view.size, (NOTHING,) * 4)
    if hidden_by := occluders.distances(contents.occluders, view):
        with surfaces.adding():
            covering.lay(hidden_by, 1, "NONE")
    found = np.minimum(surfaces.pixels()[::4], np.float32(NOTHING))
    if pieces := [covering.Piece(each, output=Output("DEPTH")) for each in contents.particles.values() if each.covers]:
        drawn = _drawn(pieces, view, hidden_by)
        found = np.where(drawn[:, 3] > 0, drawn[:, 0], found)
    return found


def cryptomatte(contents: Contents, view: View, count: int) -> list[Array]:
    """`count` passes. Each pixel of one holds two objects' ids and shares, and the largest share comes first."""
    ids, shares = np.zeros((2, 2 * count, view.size[0] * view.size[1]), np.float32)
    for name, share in _mattes(contents, view):
        pixels = np.flatnonzero(share > 0)
        new_id, new_share = np.full(len(pixels), _id_of(name), np.uint32).view(np.float32), share[pixels]
        for rank in range(2 * count):  # the smaller of the two moves down a rank
            old_id, old_share = ids[rank, pixels], shares[rank, pixels]
            wins = new_share > old_share
            ids[rank, pixels], new_id = np.where(wins, new_id, old_id), np.where(wins, old_id, new_id)
            shares[rank, pixels], new_share = np.maximum(new_share, old_share), np.minimum(new_share, old_share)
    return [np.stack([ids[at], shares[at], ids[at + 1], shares[at + 1]], 1).ravel() for at in range(0, 2 * count, 2)]


def _names(contents: Contents) -> list[str]:
    return sorted({each.name for each in contents.particles.values() if each.covers})


def _mattes(contents: Contents, view: View) -> Iterator[tuple[str, Array]]:
    """How much of each pixel each object fills. Three are drawn at a time, in red, green and blue."""
    names, particles = _names(contents), [each for each in contents.particles.values() if each.covers]
    hidden_by = occluders.distances(contents.occluders, view) if names else None
    for first in range(0, len(names), 3):
        three = names[first : first + 3]
        colors = dict(zip(three, ((1, 0, 0), (0, 1, 0), (0, 0, 1)), strict=False))
        pieces = [covering.Piece(each, output=Output("MATTE", colors.get(each.name, (0, 0, 0)))) for each in particles]
        yield from zip(three, _drawn(pieces, view, hidden_by).T, strict=False)


def cryptomatte_header(contents: Contents, layer: str) -> dict[str, str]:
    """The metadata by which a compositor finds the passes and the objects' names."""
    manifest = json.dumps({name: f"{_id_of(name):08x}" for name in _names(contents)})
    fields = {"name": layer, "hash": "MurmurHash3_32", "conversion": "uint32_to_float32", "manifest": manifest}
    return {f"cryptomatte/{f'{_murmur(layer):08x}'[:7]}/{key}": value for key, value in fields.items()}


def _id_of(name: str) -> int:
    """The bits of a float that is neither infinite nor tiny, as the Cryptomatte standard asks."""
    bits = _murmur(name)
    return bits & 0x807FFFFF | min(max(bits >> 23 & 255, 1), 254) << 23


def _murmur(text: str) -> int:
    """Austin Appleby's MurmurHash3, 32 bits, with a seed of 0."""

    def rotated(bits: int, by: int) -> int:
        return (bits << by | bits >> (32 - by)) & _WORD

    data, state = text.encode(), 0
    for at, (word,) in enumerate(struct.iter_unpack("<I", data + bytes(-len(data) % 4))):
        state ^= rotated(word * 0xCC9E2D51 & _WORD, 15) * 0x1B873593 & _WORD
        if at < len(data) // 4:
            state = (rotated(state, 13) * 5 + 0xE6546B64) & _WORD
    state ^= len(data)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        state = (state ^ state >> shift) * factor & _WORD
    return state

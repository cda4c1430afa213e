"""Tells a whole picture or movie from a cut one, which Blender would fill in without a word."""

import struct
from pathlib import Path

HEAD = 128  # bytes that hold all that we read of a header


def is_whole(data: bytes) -> bool:
    """Whether a picture runs to the end that its format promises."""
    if data[:4] == b"\x89PNG":
        return data.rfind(b"\0\0\0\0IEND\xaeB`\x82") > 0
    if data[:2] == b"\xff\xd8":
        return _jpeg_ends(data)
    if data[:4] == b"RIFF":
        return max(int.from_bytes(data[4:8], "little") + 8, 16) <= len(data)
    if data[:4] == b"v/1\x01":
        return len(data) > 8 and _exr_ends(data)
    return len(data) > 4 and any(data[:16])


def file_is_whole(path: Path) -> bool:
    checks = {
        ".mp4": _mp4_is_whole,
        ".mov": _mp4_is_whole,
        ".webm": _webm_is_whole,
        ".gif": _gif_is_whole,
        ".tif": _tiff_is_whole,
    }
    check = checks.get(path.suffix.lower())
    return check(path) if check else is_whole(path.read_bytes())


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD).ljust(HEAD, b"\0")


def _tiff_is_whole(path: Path) -> bool:
    """One of 8 bits that is not compressed. Its tags may stand before the pixels or after them."""
    with path.open("rb") as file:
        at = file.seek(int.from_bytes(file.read(8)[4:], "little"))
        length = 12 * int.from_bytes(file.read(2), "little")
        listed = file.read(length)
    tags = dict(struct.iter_unpack("<H6xH2x", listed)) if at and len(listed) == length else {}
    width, height, channels = tags.get(256, 0), tags.get(257, 0), tags.get(277, 1)
    return 0 < width * height * channels < path.stat().st_size


def _mp4_is_whole(path: Path) -> bool:
    """An .mp4 or a .mov is a row of boxes that state their lengths, and its index is written last."""
    kinds, at = set(), 0
    with path.open("rb") as file:
        while len(head := file.read(16)) >= 8:
            length = int.from_bytes(head[:4], "big")
            at = file.seek(at + max(int.from_bytes(head[8:], "big") if length == 1 else length, 8))
            kinds.add(head[4:8])
            if not length:  # it runs to the end of the file
                return b"moov" in kinds
    return b"moov" in kinds and at == path.stat().st_size


def webm_length_at(head: bytes) -> int:
    """Where a .webm states the length of all that follows, in seven bytes. It is filled in last. 0 if nowhere."""
    before, segment, _ = head.partition(b"\x18\x53\x80\x67\x01")
    return len(before + segment) if segment else 0


def _webm_is_whole(path: Path) -> bool:
    at = webm_length_at(head := _head(path))
    return at > 0 and at + 7 + int.from_bytes(head[at : at + 7], "big") == path.stat().st_size


def _gif_is_whole(path: Path) -> bool:
    """Walks its pictures and extensions, each a chain of short blocks, to the ";" at its end."""

    def palette_size(flags: bytes) -> int:
        return 6 << (flags[0] & 7) if flags and flags[0] & 0x80 else 0

    data = path.read_bytes()
    at = 13 + palette_size(data[10:11])
    while (kind := data[at : at + 1]) in (b"!", b","):
        at += 2 if kind == b"!" else 11 + palette_size(data[at + 9 : at + 10])
        while at < len(data) and data[at]:
            at += data[at] + 1
        at += 1
    return data[:3] == b"GIF" and kind == b";"


def _jpeg_ends(data: bytes) -> bool:
    # Walk the segments to the first scan, past any thumbnail with an end of its own.
    at = 2
    while at + 4 <= len(data) and data[at + 1] != 0xDA:
        at += 1 if data[at + 1] == 0xFF else 2 + int.from_bytes(data[at + 2 : at + 4], "big")
    return data.find(b"\xff\xd9", at) > 0


def _exr_ends(data: bytes) -> bool:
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
    size_at = (4 if multipart else 0) + (16 if tiled else 4)  # within a chunk
    chunks, first = [], len(data)
    while at < first and (offset := int.from_bytes(data[at : at + 8], "little")):
        chunks.append(offset)
        at, first = at + 8, min(first, offset)
    if chunks:
        end, left = max(chunks), int(at >= first)
    else:  # Blender leaves the table blank in what it packs, so walk the chunks: the first is for row 0
        left = (len(data) - at - len(data[at:].lstrip(b"\0")) - 4) // 8
        end = at + 8 * left
    for _ in range(left):
        end += size_at + 4 + int.from_bytes(data[end + size_at : end + size_at + 4], "little")
    return left > 0 and end <= len(data)

"""Tells a whole picture or movie from a cut one, which Blender would fill in without a word."""

from pathlib import Path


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
    return _movie_is_whole(path) if path.suffix.lower() == ".mp4" else is_whole(path.read_bytes())


def png_size(path: Path) -> tuple[int, int]:
    with path.open("rb") as file:
        head = file.read(24)
    return int.from_bytes(head[16:20], "big"), int.from_bytes(head[20:], "big")


def _movie_is_whole(path: Path) -> bool:
    """An .mp4 is a row of boxes that state their lengths, and its index is written last."""
    kinds, at = set(), 0
    with path.open("rb") as file:
        while len(head := file.read(16)) >= 8:
            length = int.from_bytes(head[:4], "big")
            at = file.seek(at + max(int.from_bytes(head[8:], "big") if length == 1 else length, 8))
            kinds.add(head[4:8])
            if not length:  # it runs to the end of the file
                return b"moov" in kinds
    return b"moov" in kinds and at == path.stat().st_size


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

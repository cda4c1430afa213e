"""Reads the numbers and times in a cue sheet's cells, as spreadsheets of any locale write them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from ...core.errors import HaloError, brief

# The size of each unit, by how it is written.
TIMES = {"s": 1.0, "sec": 1.0, "secs": 1.0, "seconds": 1.0, "ms": 0.001, "min": 60.0, "minutes": 60.0}
LENGTHS = {"m": 1.0, "metres": 1.0, "meters": 1.0, "cm": 0.01, "ft": 0.3048, "feet": 0.3048}
ANGLES = {"°": 1.0, "o": 1.0, "deg": 1.0, "degrees": 1.0, "\ufffd": 1.0}  # the last is a ° that is not UTF-8

_NUMBER = re.compile(r"([+-]?)(\d[\d.,]*|[.,]\d+)(e[+-]?\d{1,3})?(\D*)")
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d)(?:([.,]\d+)|[:;](\d+))?(am|pm)?")
_IN_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")


def _plain(cell: str) -> str:
    """Without the spaces and apostrophes that group digits, and with an accountant's (5) as -5."""
    text = unicodedata.normalize("NFKC", cell).lower().replace("−", "-").replace("–", "-").replace("٫", ",")
    text = re.sub(r"(?<=\d)[ '’](?=\d{3}\b)|(?<!\d) +| +(?!\d)", "", text)
    return re.sub(r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", text)


def is_numeric(cell: str) -> bool:
    text = _plain(cell)
    found = _NUMBER.fullmatch(text)
    return bool(_CLOCK.fullmatch(text) or (found and found[4] in ("", *TIMES)))


def decimal_mark(cells: Iterable[str], delimiter: str) -> str:
    """The one that the cells show, or "" if nothing tells 1,250 from 1.250."""
    shown, written = set[str](), set[str]()
    for digits in (found[2] for cell in cells if (found := _NUMBER.fullmatch(_plain(cell)))):
        marks = re.findall("[.,]", digits)[-1:]
        (written if _IN_THOUSANDS.fullmatch(digits) else shown).update(marks)
    usual = "," if delimiter == ";" else "."
    return shown.pop() if len(shown) == 1 else usual if not shown and written == {usual} else ""


def number(cell: str, mark: str, units: Mapping[str, float]) -> float:
    """`units` has the column's own under ""."""
    found = _NUMBER.fullmatch(_plain(cell))
    if not found or found[4] not in units:
        raise HaloError(f"{brief(cell)} is not a number.")
    sign, digits, exponent, unit = found.groups("")
    if grouped := _IN_THOUSANDS.fullmatch(digits):
        if not (mark or grouped[2]):
            whole = digits.replace(grouped[1], "")
            raise HaloError(f"{brief(cell)} can be read in two ways. Write {whole}, or {digits}0 for the fraction.")
        point = "" if grouped[2] or grouped[1] != mark else mark
    else:
        point = "".join(re.findall("[.,]", digits)[-1:])
    whole, _, fraction = digits.rpartition(point) if point else (digits, "", "")
    if re.search("[.,]", whole) and (not _IN_THOUSANDS.fullmatch(whole) or (point and point in whole)):
        raise HaloError(f"{brief(cell)} is not a number.")
    return float(f"{sign}0{re.sub('[.,]', '', whole)}.{fraction}{exponent}") * units[unit]


def time(cell: str, mark: str, units: Mapping[str, float], fps: float) -> float:
    """Seconds, from a number, m:ss, h:mm:ss or the timecode h:mm:ss:ff."""
    clock = _CLOCK.fullmatch(_plain(cell))
    if clock is None:
        if ":" in cell or not is_numeric(cell):
            raise HaloError(f"{brief(cell)} is not a time. Write seconds, m:ss, h:mm:ss or h:mm:ss:ff.")
        return number(cell, mark, units)
    hours, minutes, seconds, fraction, frames, half = clock.groups("0")
    if int(frames) >= round(fps):
        raise HaloError(f"{brief(cell)} has a frame that a second of the scene lacks, at {fps:g} a second.")
    if half != "0" and clock[1] is None:
        hours, minutes, seconds = minutes, seconds, "0"
    hour = int(hours) if half == "0" else int(hours) % 12 + 12 * (half == "pm")
    whole = 3600 * hour + 60 * int(minutes) + int(seconds)
    if clock[5] is not None:  # a timecode counts frames, and so runs slow at 29.97 a second unless it drops some
        all_minutes = whole // 60
        dropped = round(fps / 15) * (all_minutes - all_minutes // 10) * (";" in cell and fps % 1 > 0)
        return (whole * round(fps) + int(frames) - dropped) / fps
    return whole + float(fraction.replace(",", "."))

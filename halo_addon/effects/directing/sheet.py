"""Cue sheets: a show as CSV, with a row for each cue."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from ...core.errors import HaloError, brief
from ...core.settings import LAST_FRAME, Integer, Number
from ..common import FAR, SEED
from ..shows import MAX_SHELLS
from . import cells
from .cues import Cue

SUFFIXES = (".csv", ".tsv", ".txt")
MAX_BYTES = 5_000_000
ORDER = ("time", "effect", "position", "angle")  # of columns that have no names, or names in another language

_OTHER_NAMES = {"seconds": "time", "timecode": "time", "description": "effect", "x": "position", "tilt": "angle"}
# Each column of numbers, with its limits and the units that it may be written in.
_NUMBERS: dict[str, tuple[Number, dict[str, float]]] = {
    "position": (Number("position", 0, "", -FAR, FAR), cells.LENGTHS),
    "angle": (Number("angle", 0, "", -180, 180), cells.ANGLES),
    "depth": (Number("depth", 0, "", -FAR, FAR), cells.LENGTHS),
    "height": (Number("height", 0, "", 0, FAR), cells.LENGTHS),
    "size": (Number("size", 0, "", 0, FAR), cells.LENGTHS),
    "seed": (SEED, {}),
    "frame": (Integer("frame", 0, "", -LAST_FRAME, LAST_FRAME), {}),
}
_NAMES = ("time", "effect", *_NUMBERS)
_UNITS = {"", "-", *cells.TIMES, *cells.LENGTHS, *cells.ANGLES}  # in a row of their own, under the names
_FORMULA_STARTS = ("=", "+", "-", "@", "'", "\t", "\r")


class _Row(NamedTuple):
    line: int
    cells: list[str]


class _Column(NamedTuple):
    place: int
    units: dict[str, float]


def read(path: Path, first_frame: int, fps: float, effect_of: Callable[[str], str], encoding: str = "") -> list[Cue]:
    """`effect_of` checks a cell of the effect column, and returns what the cue is to hold."""
    line = 0
    try:
        delimiter, rows = _rows(_text(path, encoding))
        header = _header(rows)
        line, rows = (header.line, rows[rows.index(header) + 1 :]) if header else (0, rows)
        names = header.cells if header else []
        if rows and all(cell.strip("()[]") in _UNITS for cell in rows[0].cells):
            names = [f"{name} {unit}" for name, unit in zip_longest(names, rows.pop(0).cells, fillvalue="")]
        columns, line = _columns(names), 0
        rows = [row for row in rows if not (header and row.cells == header.cells)]
        if not 0 < len(rows) <= MAX_SHELLS:
            raise HaloError(f"It has {len(rows):,} cues, and a show takes from 1 to {MAX_SHELLS:,}.")
        places = [column.place for name, column in columns.items() if name != "effect"]
        mark = cells.decimal_mark((cell for row in rows for at in places for cell in row.cells[at : at + 1]), delimiter)
        cues = []
        for line, row in rows:  # noqa: B007
            if len(row) > max(len(names or ORDER), *(each.place + 1 for each in columns.values())):
                raise HaloError(f"It has more cells than there are columns. Quote any cell that holds {delimiter!r}.")
            cue = _cue(row, columns, mark, first_frame, fps)
            cues.append(cue._replace(effect=effect_of(cue.effect)))
    except HaloError as error:
        raise HaloError(f"{path}{f', line {line}' if line else ''}: {error}") from None
    return cues


def write(path: Path, cues: Iterable[Cue], first_frame: int, fps: float) -> None:
    # Excel takes a file for Unicode only if it starts with the mark that utf-8-sig adds.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("time", *Cue._fields[1:]))
        for cue in cues:
            effect = f"'{cue.effect}" if cue.effect.startswith(_FORMULA_STARTS) else cue.effect
            numbers = ((cue.frame - first_frame) / fps, *cue[2:-1])
            time, *others = (f"{round(number, 4) + 0.0:.10g}" for number in numbers)
            writer.writerow((time, effect, *others, cue.seed))


def _text(path: Path, encoding: str) -> str:
    """A byte that cannot be decoded matters only in an effect's cell, which `_cue` then refuses."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        text = data.decode(encoding or "utf-8", "replace")
    except OSError as error:
        raise HaloError(f"{error.strerror}.") from None
    except (LookupError, ValueError):
        raise HaloError(f"Unknown encoding {brief(encoding)}.") from None
    if len(data) > MAX_BYTES:
        raise HaloError(f"A cue sheet may be at most {MAX_BYTES:,} bytes.")
    if "\0" in text:
        raise HaloError("It is a workbook, or UTF-16 text. Save it as CSV UTF-8, or set 'encoding' to utf-16.")
    return text.strip("\ufeff\x1a")


def _rows(text: str) -> tuple[str, list[_Row]]:
    """The delimiter is the one that sets the most numbers apart."""

    def numbers_apart(delimiter: str) -> int:
        lines = (line.split(delimiter) for line in text.splitlines()[:200])
        return sum(len(row) > 1 and any(cells.is_numeric(cell.strip('" ')) for cell in row) for row in lines)

    delimiter, rows, line = max("\t;|,", key=lambda each: (numbers_apart(each), each in text)), list[_Row](), 1
    # Only a cell that is never closed can swallow this last row.
    reader = csv.reader(io.StringIO(f"{text}\n#", newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            if row and row[-1].endswith("\n#"):
                raise csv.Error
            row = [cell.strip() for cell in row]
            while row and not row[-1]:
                row.pop()
            if row and not re.match(r"#(\s|$)|sep=", row[0]):
                rows.append(_Row(line, row))
            line = reader.line_num + 1
    except csv.Error:
        raise HaloError(f"A quotation mark that opens on line {line} is never closed.") from None
    return delimiter, rows


def _name_and_unit(cell: str) -> tuple[str, str]:
    name, *unit = re.findall(r"[^\W_]+|°", cell.lower()) or [""]
    return _OTHER_NAMES.get(name) or name, "".join(unit)


def _header(rows: Sequence[_Row]) -> _Row | None:
    """Titles may stand above it."""
    for row in rows:
        names = {_name_and_unit(cell)[0] for cell in row.cells}
        if "effect" in names and names & {"time", "frame"}:
            return row
    header = None
    for row in rows:
        if len(row.cells) > 1 and any(char.isdigit() for char in row.cells[0]):
            break
        header = row
    return header if header and not cells.is_numeric(header.cells[0]) else None


def _columns(header: Sequence[str]) -> dict[str, _Column]:
    columns, others = dict[str, _Column](), dict[int, str]()
    for place, cell in enumerate(header):
        name, unit = _name_and_unit(cell)
        units = _units(name)
        if name not in _NAMES or (name == "effect" and unit and "effect" in columns):
            others[place] = name
        elif name in columns and not (name == "effect" and unit):
            raise HaloError(f"Two columns give the {name}.")
        elif unit and name != "effect" and unit not in units and not re.fullmatch("h*m+s+[f0]*", unit):
            raise HaloError(f"The unit of the column {brief(cell)} is unknown.")
        else:
            columns[name] = _Column(place, units | {"": units.get(unit, 1.0)})
    if "effect" in columns and columns.keys() & {"time", "frame"}:
        for name in others.values():
            with suppress(IndexError):
                meant = get_close_matches(name, [each for each in _NAMES if each not in columns], 1, 0.8)[0]
                raise HaloError(f"Unknown column {brief(name)}. Did you mean '{meant}'?")
        return columns
    for place, name in enumerate(ORDER):
        if name not in columns and (place in others or len(header) < 2) and (name != "time" or "frame" not in columns):
            columns[name] = _Column(place, _units(name) | {"": 1.0})
    if "effect" not in columns or not columns.keys() & {"time", "frame"}:
        raise HaloError("The columns must include 'time' and 'effect'.")
    return columns


def _units(name: str) -> dict[str, float]:
    return cells.TIMES if name == "time" else _NUMBERS[name][1] if name in _NUMBERS else {}


def _cue(row: Sequence[str], columns: dict[str, _Column], mark: str, first_frame: int, fps: float) -> Cue:
    given = {name: row[column.place] for name, column in columns.items() if any(row[column.place : column.place + 1])}
    effect, time = given.pop("effect", "").removeprefix("'"), given.pop("time", "")
    if not (effect and (time or "frame" in given)):
        raise HaloError(f"It has no {'time' if effect else 'effect'}.")
    if "\ufffd" in effect:
        raise HaloError(f"{brief(effect)} is not UTF-8. Save the sheet as CSV UTF-8, or set 'encoding', as in cp1252.")
    numbers = {}
    for name, cell in given.items():
        try:
            value = cells.number(cell, mark, columns[name].units)
        except HaloError as error:
            raise HaloError(f"The {name} {error}") from None
        numbers[name] = _NUMBERS[name][0].check(value)
    if time:
        frame = first_frame + cells.time(time, mark, columns["time"].units, fps) * fps
        if abs(frame) > LAST_FRAME:
            raise HaloError(f"The time {brief(time)} is past Blender's last frame. Times count from the scene's start.")
        numbers["frame"] = round(frame)
    return Cue(effect=effect, **numbers)

"""Reads the trade's description of a firework, such as `4" Gold Brocade w/ Blue Pistil`."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...core.color import from_hex
from ...core.errors import HaloError, brief, unknown
from .vocabulary import CALIBRES, FINISHES, FLAMES, KINDS, MULTICOLOR, SWEEPS, WORDS, Flame

EXAMPLE = '4" Gold Brocade w/ Blue Pistil'
MOST_PARTS, MOST_COLORS, MOST_CHANGES = 6, 8, 4

# The ways to write each unit, with what it measures and its size.
_UNITS = {
    "\"|''|in|inch|inches": ("calibre", 25.0),
    "mm": ("calibre", 1.0),
    "cm": ("calibre", 10.0),
    "m|meters?|metres?": ("height", 1.0),
    "ft|feet|foot|'": ("height", 0.3048),
    "s|secs?|seconds?": ("duration", 1.0),
    "shots?|sh|'s": ("shots", 1.0),
}
_LIMITS = {
    "calibre": (CALIBRES[0].millimetres, CALIBRES[-1].millimetres, " mm"),
    "height": (1, 1000, " m"),
    "duration": (0.1, 120, " s"),
    "shots": (1, 500, ""),
}
_TOKEN = re.compile(
    r"""(?: (?:(?P<whole>\d+)[ -])? (?P<over>\d)/(?P<under>[1-9]) | (?P<number>\d+(?:[.,]\d+)?|\.\d+) )
        [ -]* (?P<unit>"|''|'s\b|'|[a-z]+)?
    | \#\w+ | w/ | -> | [^\W\d_]+ | [^\s.;:()\[\]_–—-]""",
    re.VERBOSE,
)
_QUOTES = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "′": "'", "⁄": "/"})
_LONGEST_PHRASE = max(len(phrase.split()) for phrase in WORDS)


@dataclass
class Part:
    """Stars of one sort, or the `tail` of the shell on its way up."""

    kind: str = ""
    like: str = ""  # the kind that its stars burn like: brocade, in a "brocade mine"
    colors: list[list[Flame]] = field(default_factory=list)  # for each share of the stars, their colours in turn
    finishes: dict[str, bool] = field(default_factory=dict)  # and whether each waits for the change of colour
    tips: list[Flame] = field(default_factory=list)
    tail: Flame | None = None  # of the stars themselves


@dataclass
class Description:
    parts: list[Part] = field(default_factory=list)
    tail: Part | None = None
    sweep: str = ""
    is_cake: bool = False
    numbers: dict[str, float] = field(default_factory=dict)  # by the names in _LIMITS


def parse(text: str) -> Description:
    found, words = Description(), []
    for token in _tokens(text):
        if isinstance(token, str):
            words.append(token)
        elif found.numbers.setdefault(*token) != token[1]:
            raise HaloError(f"{brief(text)} gives the {token[0]} twice.")
    reader, meant = _Reader(found), list(_meanings(words))
    found.is_cake = "shots" in found.numbers or "cake" in meant
    for word, following in zip(meant, [*meant[1:], ""], strict=False):
        # A bare "w" is a cake's shape before anything else is said, and otherwise short for "with".
        is_with = word == "w" and not (found.is_cake and (reader.is_empty or following in ("", "cake", "shell")))
        reader.read("with" if is_with else word)
    reader.finish()
    if not found.parts:
        raise HaloError(f"{brief(text)} names no firework. Give a colour or a type, as in {EXAMPLE}.")
    first = found.parts[0]
    if "changing" in meant and all(len(each) == 1 for each in first.colors):  # to a colour that it does not name
        before = first.colors or [[FLAMES["red"]]]
        first.colors = [[*each, FLAMES["red" if each == [FLAMES["green"]] else "green"]] for each in before]
    if len(found.parts) > MOST_PARTS:
        raise HaloError(f"A firework may have at most {MOST_PARTS} parts, and {brief(text)} has {len(found.parts)}.")
    return found


def palette(text: str) -> tuple[Flame, ...]:
    """Colours by name or as #RRGGBB, with commas or spaces between them."""
    flames: list[Flame] = []
    for word in _meanings([str(token) for token in _tokens(text)], "colour"):
        if not (word == "and" or _flames(word)):
            raise unknown("colour", word, FLAMES)
        flames += _flames(word)
    return tuple(flames)


def _tokens(text: str) -> Iterator[str | tuple[str, float]]:
    spaced = re.sub("(?=[¼½¾])", " ", text)  # or 2½ would become 21/2
    for match in _TOKEN.finditer(" ".join(unicodedata.normalize("NFKC", spaced).translate(_QUOTES).lower().split())):
        yield _measure(match) if match["number"] or match["over"] else match[0].replace(",", "&")


def _measure(match: re.Match[str]) -> tuple[str, float]:
    unit = next((meaning for ways, meaning in _UNITS.items() if re.fullmatch(ways, match["unit"] or "")), None)
    if unit is None:
        raise HaloError(f'The number in {brief(match[0].strip())} needs a unit, as in 4", 75mm, 100m, 4s or 25 Shot.')
    if match["over"]:
        number = float(match["whole"] or 0) + int(match["over"]) / int(match["under"])
    else:
        number = float(match["number"].replace(",", "."))
    name, value = unit[0], number * unit[1]
    low, high, sign = _LIMITS[name]
    if not low <= value <= high or (name == "shots" and value % 1):
        allowed = f"{'a whole number ' * (name == 'shots')}from {low:g} to {high:,g}{sign}"
        raise HaloError(f"The {name} must be {allowed}, not {brief(match[0])}.")
    return name, value


def _meanings(words: list[str], what: str = "word") -> Iterator[str]:
    """The longest phrase wins, and may be a plural."""
    at = 0
    while at < len(words):
        for length in range(min(_LONGEST_PHRASE, len(words) - at), 0, -1):
            phrase = " ".join(words[at : at + length])
            if meaning := WORDS.get(phrase) or (len(phrase) > 3 and WORDS.get(phrase.removesuffix("s"))):
                break
        else:
            meaning, length = words[at], 1
            if not (meaning.startswith("#") and from_hex(meaning)):
                raise unknown(what, meaning, FLAMES if what == "colour" else WORDS)
        yield meaning
        at += length


def _flames(word: str) -> list[Flame]:
    if word.startswith("#") and (color := from_hex(word)):
        return [Flame(color)]
    return [FLAMES[name] for name in (MULTICOLOR if word == "multicolor" else (word,)) if name in FLAMES]


class _Reader:
    """Colours and finishes wait for the noun that follows them. With none, they belong to the one before."""

    def __init__(self, found: Description) -> None:
        self._found, self._waiting = found, Part()
        self._last: Part | None = None  # the noun before, until a word such as "with" has closed it
        self._link = ""  # "to" or "and", if that was the word before
        self._changes_last = False  # what is waiting came after a noun and "to"

    @property
    def is_empty(self) -> bool:
        return not self._found.parts and self._waiting == Part()

    def read(self, word: str) -> None:
        if word in ("shell", "cake", "changing"):
            return
        if word in SWEEPS:
            self._found.sweep, self._found.is_cake = word, True
        elif word == "with":
            self.finish()
        elif word in ("to", "and"):
            self._changes_last |= word == "to" and self._last is not None and self._waiting == Part()
            if word == "and" and self._waiting == Part():
                self._last = None
        elif word in FINISHES:
            changes = self._link == "to" or self._changes_last or any(len(each) > 1 for each in self._waiting.colors)
            self._waiting.finishes[word] = changes
        elif flames := _flames(word):
            self._add_colors(flames)
        else:
            self._add_noun(word)
        self._link = word if word in ("to", "and") else ""

    def _add_colors(self, flames: list[Flame]) -> None:
        colors = self._waiting.colors
        if self._link == "to" and colors:
            # In "red & blue to silver" both change, and in "red to green & blue to silver" each has its own change.
            first = next((at for at in range(len(colors) - 1, 0, -1) if len(colors[at - 1]) > 1), 0)
            colors[first:] = _changing(colors[first:], [[flame] for flame in flames])
        else:
            colors += [[flame] for flame in flames]
        _check_colors(colors)

    def _add_noun(self, word: str) -> None:
        found, waiting, last = self._found, self._waiting, self._last
        if word == "tips":
            self._main().tips = [each[0] for each in waiting.colors] or [FLAMES["white"]]
            self._main().finishes |= dict.fromkeys(waiting.finishes, True)
        elif word == "tail":
            found.tail = waiting
        elif last and (not waiting.colors or self._changes_last):  # as in "brocade mine"
            self._give(last)
            last.like, last.kind = last.like or last.kind, word
        else:
            waiting.kind, self._last = word, waiting
            found.parts.append(waiting)
        self._waiting, self._changes_last = Part(), False

    def _main(self) -> Part:
        if not self._found.parts:
            self._found.parts.append(Part("peony"))
        return self._last or self._found.parts[0]

    def _give(self, part: Part) -> None:
        waiting = self._waiting
        if self._changes_last and waiting.colors:
            part.colors = _changing(part.colors or [[FLAMES[KINDS[part.kind].color]]], waiting.colors)
        else:
            part.colors += waiting.colors
        part.finishes |= waiting.finishes
        _check_colors(part.colors)

    def finish(self) -> None:
        """Find a place for whatever still waits."""
        waiting, parts = self._waiting, self._found.parts
        if self._last or (parts and not waiting.colors):
            self._give(self._main())
        elif parts and "glitter" in waiting.finishes:  # as in "w/ white glitter"
            parts[0].tail = waiting.colors[0][0]
            parts[0].finishes |= waiting.finishes
        elif waiting != Part():
            waiting.kind = "pistil" if parts else "peony"
            parts.append(waiting)
        self._waiting, self._last, self._changes_last = Part(), None, False


def _changing(before: list[list[Flame]], after: list[list[Flame]]) -> list[list[Flame]]:
    return [before[at % len(before)] + after[at % len(after)] for at in range(max(len(before), len(after)))]


def _check_colors(colors: list[list[Flame]]) -> None:
    if len(colors) > MOST_COLORS or any(len(each) > MOST_CHANGES for each in colors):
        raise HaloError(f"Stars may come in at most {MOST_COLORS} colours, and each burn in {MOST_CHANGES} in turn.")

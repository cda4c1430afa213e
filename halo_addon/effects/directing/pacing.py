"""How a show builds on its beats: how many shells burst on each, and the part that they play."""

import math
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from .repertoire import Role

PHRASE = 4.0  # about how many seconds share their shells and colours
LOUD = 0.5  # the level from which music can carry an accent or a finale
ACCENT_GAP = 1.5  # seconds
DARK = 0.3  # seconds of empty sky before the finale
SHORT_SHOW = 16  # seconds, below which the pause is a second without bursts, and the sky does not empty


class Beat(NamedTuple):
    frame: float
    loud: float  # the amplitude of the second that follows
    hard: float  # how hard it strikes


class Volley(NamedTuple):
    frame: float
    shells: int
    role: Role
    phrase: int


class Pacing(NamedTuple):
    volleys: list[Volley]
    dark: tuple[float, float] | None  # the frames of the pause


def imagined(first: float, last: float, fps: float) -> list[Beat]:
    """Music that swells, for a show that has none."""
    count = max(round(2 * (last - first) / fps), 1)
    return [
        Beat(round(first + (last - first) * at / count), 0.2 + 0.8 * min(2 * at / count, 1), 1 + (at % 8 == 4))
        for at in range(count + 1)
    ]


def pace(beats: Sequence[Beat], fps: float, finale_seconds: float) -> Pacing:
    """The finale ends where the music is last loud. A fade after that gets a few small shells."""
    levels, first = _levels(beats), beats[0].frame
    end = max(at for at, level in enumerate(levels) if level >= LOUD)
    seconds = (beats[end].frame - first) / fps
    finale_seconds = finale_seconds or min(max(0.15 * seconds, min(3, seconds / 3)), 20)
    start = next(at for at in range(end + 1) if beats[at].frame >= beats[end].frame - finale_seconds * fps)
    start = next(at for at in range(start, end + 1) if levels[at] >= LOUD)
    opening, volleys, due = beats[start].frame, list[Volley](), first
    accented = saluted = -math.inf  # the frames of the last accent, and of the last salvo
    for at, beat in enumerate(beats):
        phrase = int((beat.frame - first) / fps / PHRASE)
        if start <= at <= end:
            if beat.frame >= due or at in (start, end):
                volleys += _finale(beat.frame, (at - start) / (end - start) if end > start else 1, volleys, phrase)
                due = beat.frame + (3 if at == end else 0.45) * fps
        elif at < start and beat.frame > opening - fps:
            continue
        elif levels[at] >= LOUD and beat.frame > accented + ACCENT_GAP * fps and _is_accent(beats, levels, at):
            if levels[at] * at > 0.4 * start and beat.frame > saluted + 2 * PHRASE * fps:
                volleys, saluted = volleys + salvo(beat.frame, phrase), beat.frame
            else:
                volleys.append(Volley(beat.frame, 1 + phrase % 2, Role.ACCENT, phrase))
            due, accented = beat.frame + 0.9 * fps, beat.frame
        elif beat.frame >= due:
            # Music that is loud throughout still has to leave room to build.
            energy = levels[at] * (0.6 + 0.4 * min(at / max(start, 1), 1))
            role, count, wait = _body(energy, phrase)
            if role is Role.LOUD and (not volleys or volleys[-1].phrase != phrase):
                volleys.append(Volley(beat.frame, 5, Role.GROUND, phrase))
            volleys.append(Volley(beat.frame, count, role, phrase))
            due = beat.frame + wait * fps
    return Pacing(volleys, (opening - DARK * fps, opening) if seconds >= SHORT_SHOW else None)


def salvo(frame: float, phrase: int) -> list[Volley]:
    """One large shell, two beside it, and a row from the ground."""
    return [Volley(frame, *each, phrase) for each in ((1, Role.ACCENT), (2, Role.MIDDLE), (5, Role.GROUND))]


def _levels(beats: Sequence[Beat]) -> list[float]:
    """From 0 at the music's quietest to 1 at its loudest, unless those are much alike."""
    decibels = [20 * math.log10(beat.loud + 1e-6) for beat in beats]
    low, high = (sorted(decibels)[round(share * (len(beats) - 1))] for share in (0.1, 0.9))
    span = min(max(1.2 * (high - low), 9), 24)
    return [min(max(1 + (level - high) / span, 0), 1) for level in decibels]


def _is_accent(beats: Sequence[Beat], levels: Sequence[float], at: int) -> bool:
    """The beat strikes harder than those around it, or the music comes in on it."""
    around = [beat.hard for beat in beats[max(at - 3, 0) : at + 4]]
    if at >= 3 and levels[at - 3] < levels[at] - 0.35 and beats[at].hard > 1.5 * max(around[:3]):
        return True
    return beats[at].hard == max(around) and beats[at].hard > 1.4 * median(around)


def _body(energy: float, phrase: int) -> tuple[Role, int, float]:
    """What to fire, how many, and the seconds to wait before the next. Phrases take turns at singles and volleys."""
    if energy < 0.35:
        return Role.QUIET, 1, 1.8
    if energy < 0.7:
        return Role.MIDDLE, *((1, 0.65), (2, 1.3), (3, 1.8))[phrase % 3]
    return Role.LOUD, *((2, 0.8), (1, 0.3), (3, 0.9), (4, 1.3))[phrase % 4]


def _finale(frame: float, progress: float, before: Sequence[Volley], phrase: int) -> Iterator[Volley]:
    """It fills the sky in layers, and ever more thickly."""
    if progress == 1:
        layers = [(4, Role.LAST), (5, Role.MIDDLE), (7, Role.GROUND)]
    elif progress == 0:
        layers = [(3, Role.ACCENT), (4, Role.MIDDLE), (7, Role.GROUND)]
    elif before[-1].role is Role.LOUD:
        layers = [(2 + (progress > 0.5), Role.CROWN), (2, Role.MIDDLE)]
    elif before[-1].role is Role.MIDDLE:
        layers = [(2, Role.LOUD), (5, Role.GROUND)]
    else:
        layers = [(3 + (progress > 0.5), Role.LOUD)]
    return (Volley(frame, count, role, phrase + int(4 * progress)) for count, role in layers)

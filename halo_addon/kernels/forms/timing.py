"""How far a morph has come, from its keys and from hover, and the frame for which each step is matched."""

import math

from ...timeline.history import History, Track
from ...timeline.moment import Moment

SEARCH = 2000  # frames searched for the step, in a track that never ends


def amount(moment: Moment, shapes: int) -> float:
    return min(moment.values.morph + _hovered(moment)[0], shapes)


def _hovered(moment: Moment) -> tuple[float, float]:
    """From 0 to 1, and the frame at which it last left 0. A hover at the start has always been on."""
    if not moment.values.morph_on_hover:
        return 0.0, moment.start
    legs = moment.legs("hover", (), ())(moment.frame)
    share, left_at, frame = float(legs.first_on), moment.start, moment.start
    for number, seconds in enumerate([*legs.finished[: legs.number], legs.travel]):
        left_at = left_at if share else frame
        if number:
            share = min(max(share + (1 if legs.is_on(number) else -1) * seconds / moment.values.hover_time, 0), 1)
        frame += seconds * moment.fps
    return share, left_at


def matched_at(moment: Moment, step: int) -> float:
    """Shapes that move are matched as they stand when the morph between them happens.

    The first step is matched anew each time that it sets off, which is unseen, as every particle is then at home.
    """
    share, left_at = _hovered(moment)
    if not step and share and not moment.values.morph:
        return left_at
    track = moment.history.tracks.get("morph")
    if track is None:
        return moment.start
    if not step and (flips := [at for at in _crossings(moment, track, 0, moment.frame) if at <= moment.frame]):
        was_away = track.at(_since(moment, track)) > 0
        if departures := flips[was_away::2]:
            return departures[-1]
    until = track.last if track.last < math.inf else _since(moment, track) + SEARCH
    return next((at for at in _crossings(moment, track, step + 0.5, until) if at <= until), moment.start)


def _since(moment: Moment, track: Track) -> float:
    return track.first if track.first > -math.inf else moment.start


def _crossings(moment: Moment, track: Track, level: float, until: float) -> list[float]:
    past = moment.history.memo.setdefault(("morph", level), History({}))
    past.tracks = {"above": Track(lambda frame: track.at(frame) > level, track.first, track.last)}
    return past.flips("above", _since(moment, track), until)

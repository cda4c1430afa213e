"""Chooses each volley's shells, and their places in the sky."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from random import Random

from . import repertoire
from .cues import COUNT, TEXT, ClearSky, Cue, Measure, Sky
from .pacing import Volley
from .repertoire import Role

GOLDEN = (math.sqrt(5) - 1) / 2  # steps of this length put each burst well away from the few before it
HEADROOM = 0.8  # the largest shells are about as high as the sky, and so the usual ones are lower and smaller
ROW = 7  # shells side by side, beyond which a volley gets more rows
FAN, GROUND_FAN = 14.0, 26.0  # degrees by which the outermost mortars lean


class Director:
    def __init__(self, sky: Sky, measure: Measure, fps: float, seed: int) -> None:
        self._sky, self._measure, self._fps = sky, measure, fps
        self._random = Random(seed)
        self._across, self._theme = self._random.random(), self._random.randrange(840)

    def countdown(self, zero: float, first: int) -> list[Cue]:
        """A numeral's size is its longer side, so two digits need more of it to stand as tall."""
        return [
            Cue(round(zero - left * self._fps), f"{COUNT} {left}", size=self._sky.room * (0.75 if left < 10 else 1.1))
            for left in range(first, 0, -1)
        ]

    def word(self, frame: float, text: str) -> Cue:
        size = min(self._sky.room * max(0.33 * len(text), 0.75), 0.85 * self._sky.width)
        return Cue(frame, f"{TEXT} {text}", size=size)

    def logo(self, frame: float, picture: str) -> Cue:
        return Cue(frame, picture, size=self._sky.room)

    def in_turn(
        self, frames: Sequence[float], effects: Sequence[str], uniform: Callable[[float, float], float]
    ) -> list[Cue]:
        """One shell on each frame. Scripts rely on the places that a seed gives, so keep the order of the draws."""
        cues, first = [], uniform(0, 1)
        for number, frame in enumerate(frames):
            effect = effects[number % len(effects)]
            across = (first - number * GOLDEN) % 1 - 0.5 if len(frames) > 1 else 0.0
            height = self._measure(effect).height * uniform(0.7, 1.2)
            cues.append(Cue(frame, effect, across * self._sky.width, 0.0, self._depth(uniform), height))
        return cues

    def fire(self, volleys: Sequence[Volley], effects: Sequence[str], clear: ClearSky, total: int) -> list[Cue]:
        """With no `effects` they come from the repertoire. A `total` thins or thickens the volleys to that number."""
        chosen = [(volley, effect) for volley in volleys if (effect := self._choose(volley, effects, clear))]
        sums = list(accumulate((volley.shells for volley, _ in chosen), initial=0))
        crowding = min(sums[-1] / total, 1) ** 0.35 if total else 1.0  # more shells are smaller ones
        sums = [total * each // sums[-1] for each in sums] if total and chosen else sums
        cues: list[Cue] = []
        for (volley, effect), before, after in zip(chosen, sums, sums[1:], strict=False):
            scale = repertoire.SIZES[volley.role] * crowding if effects else crowding
            cues += self._formation(volley._replace(shells=after - before), effect, scale)
        return cues

    def _choose(self, volley: Volley, effects: Sequence[str], clear: ClearSky) -> str | None:
        """A phrase keeps to one shell for each part, unless that would burn for too long."""
        theme = self._theme + volley.phrase
        if effects:
            options = [] if volley.role is Role.GROUND else _from(effects, volley.phrase + volley.role.value - 1)
        else:
            shells = _from(repertoire.SHELLS[volley.role], theme + theme // 6)
            brief = [] if volley.role is Role.GROUND else [repertoire.BRIEF]
            options = [repertoire.colored(shell, theme) for shell in (*shells, *brief)]
        return next((effect for effect in options if clear.allows(volley.frame, effect)), None)

    def _formation(self, volley: Volley, effect: str, scale: float) -> Iterator[Cue]:
        """The left of a volley mirrors its right."""
        figures, random, count = self._measure(effect), self._random, volley.shells
        size, half = figures.size * scale * HEADROOM, self._sky.width / 2
        reach = max(half - 0.2 * size, 0.3 * half)
        arch, rows = random.choice((-0.14, 0.0, 0.18, 0.25)), math.ceil(count / ROW)
        for row in range(rows):
            across = count // rows + (row < count % rows)
            spread = min(random.uniform(0.3, 0.6) + 0.14 * across, 1) if across > 1 else 0.0
            height = figures.height * scale**0.4 * HEADROOM * random.uniform(0.9, 1.1) * 0.8 ** (row % 4)
            depth = self._depth(random.uniform)
            for side in (2 * at / max(across - 1, 1) - 1 for at in range(across)):
                if count == 1:
                    side, spread = (0.0 if volley.role is Role.ACCENT else self._next_place()), 0.8
                if figures.is_from_the_ground:
                    place, angle, climb = 0.75 * side * spread * half, side * spread * GROUND_FAN, height
                else:
                    angle, climb = side * spread * FAN, height * (1 - arch * (side * spread) ** 2)
                    # In a narrow sky the mortars stand upright, or they would have to cross.
                    angle *= min(3 * reach / climb, 1)
                    place = side * spread * reach - climb * math.sin(math.radians(angle))
                yield Cue(volley.frame, effect, place, angle, depth, climb, size)

    def _next_place(self) -> float:
        """From -1 to 1."""
        self._across = (self._across + GOLDEN) % 1
        return 2 * self._across - 1

    def _depth(self, uniform: Callable[[float, float], float]) -> float:
        return uniform(-0.08, 0.08) * self._sky.width


def _from(items: Sequence[str], first: int) -> list[str]:
    first %= len(items)
    return [*items[first:], *items[:first]]

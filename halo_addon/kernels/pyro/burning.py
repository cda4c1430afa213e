"""How stars, sparks and smoke look through their lives."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from ...arrays import Array
from ...effects.pyro.vocabulary import FLAMES, Flame
from .swarm import F32, STEPS, Burn, Colors

WAYS = 16  # in which particles of one colour flicker
AGE = np.linspace(0, 1, STEPS)
WHITE_HOT, EMBER = np.array([1.0, 0.85, 0.62, 0]), np.array([1.0, 0.15, 0.015, 0])
PAINTED = Flame((0.025, 0.025, 0.025))  # stands for the gradient's colour. No flame is quite pure
STROBE_RATE = 6.5  # flashes a second


def _rgbp(flame: Flame) -> Array:
    """Red, green and blue, and then the gradient's share."""
    return np.array([*flame.color, flame is PAINTED], float)


def _strength(flame: Flame) -> float:
    """The paler a flame, the sooner it burns out the picture."""
    return 1.0 if flame is PAINTED else (0.7 if flame.is_metal else 1.15) / max(sum(flame.color), 1) ** 0.75


def _rise(start: float, end: float, along: Array = AGE) -> Array:
    share = ((along - start) / (end - start)).clip(0, 1)
    return share * share * (3 - 2 * share)


def _mixed(one: Array, other: Array, share: Array) -> Array:
    return one + (other - one) * share[:, None]


def _waves(cycles: float, seed: int) -> Array:
    """A row of smooth noise for each way to flicker, with a deviation of about 1."""
    random = np.random.default_rng(seed)
    rates, phases = cycles * random.uniform(0.5, 1.6, (4, WAYS, 1)), random.random((4, WAYS, 1))
    return 0.7 * np.sin(2 * np.pi * (rates * AGE + phases)).sum(axis=0)


def _flicker(amount: float, cycles: float) -> Array:
    return np.exp(amount * _waves(cycles, 1) - amount**2 / 2)


def _burn(
    colors: Sequence[Array],
    strengths: Sequence[Array],
    flicker: Array | float,
    size: Array | float,
    picked: Sequence[Array] = (),
) -> Burn:
    """WAYS rows for each colour."""
    shape, seen = (len(colors), WAYS, STEPS), (AGE > 0) & (AGE < 1)
    light, paint = (
        np.broadcast_to(np.array(each, F32)[:, None], (*shape, 4)).reshape(-1, 4) for each in (colors, picked or colors)
    )
    paint = np.column_stack([paint[:, :3] * (paint[:, 3:] == 0), paint[:, 3]])
    strength = np.broadcast_to(np.array(strengths)[:, None] * flicker * seen, shape)
    steady = np.broadcast_to(strength.mean(axis=1, keepdims=True), shape)
    columns = (strength, (strength > 1e-3) * size, steady)
    lit, painted = (Colors(each[:, :3].copy(), each[:, 3].copy()) for each in (light, paint))
    return Burn(lit, painted, *(np.array(each, F32).ravel() for each in columns))


def stage_at(share: Array, stages: Array | int) -> Array:
    """Which of its colours a star burns in. The first lasts a little longer, as the shell has yet to open."""
    return np.minimum((np.maximum(share - 0.08, 0) / 0.92 * stages).astype(np.int32), stages - 1)


@lru_cache(64)
def stars(
    colors: tuple[tuple[Flame, ...], ...],
    tips: tuple[Flame, ...],
    finishes: tuple[tuple[str, float], ...],
    seconds: float,
    twinkle: float,
    fade: float,
) -> Burn:
    """The priming flares first, and a star dims between two colours. It dies in the last `fade` of its life."""
    rows, picked, strengths, starts = [], [], [], dict(finishes)
    for number in range(max(len(colors), len(tips))):
        flames = colors[number % len(colors)]
        stage = stage_at(AGE, len(flames))
        color = np.array([_rgbp(flame) for flame in flames])[stage]
        strength = np.array([_strength(flame) for flame in flames])[stage]
        for change in AGE[1:][np.diff(stage) > 0]:
            strength = strength * (1 - 0.85 * np.exp(-(((AGE - change) / 0.035) ** 2)))
        if tips:
            color = _mixed(color, _rgbp(tips[number % len(tips)]), _rise(0.62, 0.66))
            strength = strength * (1 - _rise(0.55, 0.62)) + 2.2 * _rise(0.64, 0.7)
        picked.append(color)
        color = _mixed(color, _rgbp(FLAMES["gold"]), 1 - _rise(0.04, 0.2, AGE * seconds))
        rows.append(_mixed(color, EMBER, 0.7 * _rise(1 - 0.3 * fade, 1)))
        strengths.append(strength * (0.15 + 0.85 * _rise(0, 0.25, AGE * seconds)) * (1 - _rise(1 - fade, 1)) ** 1.5)
    flicker = _flicker(twinkle, 7 * seconds)
    if "flutter" in starts:
        flicker = _flicker(0.8, 1.6 * seconds)
    if "strobe" in starts:
        random = np.random.default_rng(2)
        phase = STROBE_RATE * seconds * random.uniform(0.7, 1.3, (WAYS, 1)) * AGE + random.random((WAYS, 1))
        flicker = np.where(max(starts["strobe"], 0.12) < AGE, np.where(phase % 1 < 0.3, 2.4, 0.01), flicker)
    return _burn(rows, strengths, flicker, 1 - 0.45 * AGE**3, picked)


@lru_cache(64)
def sparks(flames: tuple[Flame, ...], seconds: float, twinkle: float) -> Burn:
    """Metal cools from white heat to an ember. A clean flame leaves only a streak of its own colour."""
    rows, picked, strengths = [], [np.tile(_rgbp(flame), (STEPS, 1)) for flame in flames], []
    for flame, color in zip(flames, picked, strict=True):
        own = color
        if flame.is_metal:
            is_warm = flame.color[2] < 0.5
            own = _mixed(own, WHITE_HOT, is_warm * 0.5 * (1 - _rise(0, 0.25)))
            own = _mixed(own, EMBER, 0.85 * _rise(0.25 if is_warm else 0.6, 1.0 if is_warm else 1.3))
        elif flame is PAINTED:
            own = _mixed(own, EMBER, 0.7 * _rise(0.4, 1))
        rows.append(own)
        strengths.append((1 - AGE) ** 0.9 * (0.6 + 0.7 * np.exp(-7 * AGE)))
    return _burn(rows, strengths, _flicker(twinkle, 6 * seconds) ** _rise(0, 0.3), 1 - 0.3 * AGE, picked)


@lru_cache(16)
def glitter(flames: tuple[Flame, ...]) -> Burn:
    """A droplet that falls almost unseen, and then flashes."""
    rows = [_mixed(np.tile(_rgbp(flame), (STEPS, 1)), WHITE_HOT, np.full(STEPS, 0.35)) for flame in flames]
    return _burn(rows, [0.02 + np.exp(-(((AGE - 0.88) / 0.06) ** 2))] * len(rows), 1.0, 1.0)


@cache
def flash(is_white: bool) -> Burn:
    hot = _rgbp(FLAMES["white"]) if is_white else WHITE_HOT
    return _burn([_mixed(hot, _rgbp(FLAMES["gold"]), _rise(0.1, 0.9))], [(1 - AGE) ** 3], 1.0, 0.7 + 0.3 * AGE)


@cache
def smoke(growth: float, gathers: float) -> Burn:
    """It thins as it spreads to `growth` times its size, and takes a share of its life to gather."""
    size = 1 + (growth - 1) * AGE**0.7
    thickness = np.maximum(_rise(0, gathers) * (1 - _rise(0.25, 1)) - 0.03, 0) / size  # the faintest only cost time
    return _burn([np.tile([1.0, 1, 1, 0], (STEPS, 1))], [thickness], 1.0, size)

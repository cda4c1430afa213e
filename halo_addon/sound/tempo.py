"""A sound's tempo, second by second, from how well its onsets repeat."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array
from .onsets import STEPS, Onsets

SLOWEST, FASTEST, LIKELIEST, BRISK = 60, 200, 110, 165  # beats a minute
TEMPOS = np.geomspace(SLOWEST, FASTEST, 170)
LEEWAY = 0.04  # the share by which the music may stray from a tempo that is given
WINDOW, STRIDE = round(8 * STEPS), round(STEPS / 2)
PADDED = 2048  # steps, so that a window's end does not wrap round to its start
# How much it says for a tempo that the onsets repeat after this many of its beats. Bars say the most.
REPEATS = {1 / 4: 0.25, 1 / 3: -0.3, 1 / 2: 0.2, 1: 0.7, 3: 0.7, 4: 0.75, 6: 0.9, 8: 1.4}
# These settle whether to count in halves or doubles. They are shares of the best fit, for each doubling.
PULL, HASTE = 0.25, 0.5  # toward LIKELIEST, and against tempos above BRISK
HOLLOW = 3.0  # against a tempo so fast that only every second or third beat would be played
JUMP, GLIDE = 6.0, 0.5  # the costs of a new tempo, and of each step to a neighbouring one


class Tempo(NamedTuple):
    """A value for each step of the onsets."""

    period: Array  # steps from one beat to the next
    clarity: Array  # how well the onsets repeat at that tempo: about 0 by chance, and at most 1


def follow(onsets: Onsets, given: float = 0) -> Tempo:
    tempos = given * np.geomspace(1 - LEEWAY, 1 + LEEWAY, 13) if given else TEMPOS
    periods, echoes = STEPS * 60 / tempos, _echoes(np.column_stack([onsets.attack, onsets.blow / 2]))
    fit = np.sum([weight * _after(echoes, periods * beats) for beats, weight in REPEATS.items()], axis=0)
    thumps = _echoes(onsets.thump[:, None])
    one, two, three = (_after(thumps, periods * beats) for beats in (1, 2, 3))
    fit -= HOLLOW * np.maximum(np.maximum(two, three) - 4 * one.clip(0) - 0.25, 0)
    unlikely = PULL * np.log2(tempos / (given or LIKELIEST)) ** 2 + HASTE * np.log2(tempos / (given or BRISK)).clip(0)
    path = _smoothest(fit - fit.max(axis=1, keepdims=True).clip(0) * unlikely)
    clarity = np.mean([_after(echoes, periods * beats) for beats in (1, 2, 3, 4)], axis=0)[np.arange(len(path)), path]
    nearest = np.round(np.arange(len(onsets.attack)) / STRIDE).astype(int).clip(max=len(path) - 1)
    return Tempo(periods[path][nearest], clarity[nearest])


def _echoes(onsets: Array) -> Array:
    """The autocorrelation around every STRIDE-th step."""
    windows = sliding_window_view(np.pad(onsets, ((WINDOW // 2, WINDOW // 2), (0, 0))), WINDOW, axis=0)[::STRIDE]
    taper = np.hanning(WINDOW) ** 0.5
    power = (np.abs(np.fft.rfft(windows * taper, PADDED)) ** 2).sum(axis=1)
    # The blur forgives a player who is a little early or late.
    echoes = np.fft.irfft(power * np.exp(-((np.fft.rfftfreq(PADDED) * 6.2) ** 2)))[:, :WINDOW]
    return echoes / (echoes[:, :1] + 0.05 * echoes[:, 0].mean() + 1e-9)


def _after(echoes: Array, lags: Array) -> Array:
    whole, part = np.divmod(lags.clip(max=WINDOW - 2), 1)
    return echoes[:, whole.astype(int)] * (1 - part) + echoes[:, whole.astype(int) + 1] * part


def _smoothest(fit: Array) -> Array:
    """The column in each row that adds up to the best fit, less the costs of changing."""
    columns = np.arange(fit.shape[1])
    cost = np.minimum(GLIDE * np.abs(columns[:, None] - columns), JUMP)
    total, came_from = fit[0], np.zeros(fit.shape, int)
    for row in range(1, len(fit)):
        options = total - cost
        came_from[row] = options.argmax(axis=1)
        total = fit[row] + options[columns, came_from[row]]
    path = [int(total.argmax())]
    for row in came_from[:0:-1]:
        path.append(row[path[-1]])
    return np.array(path[::-1])

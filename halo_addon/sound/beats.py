"""Finds the beats in a sound: its onsets, then its tempo, then the best chain of onsets at that tempo."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array
from .spectrum import HOP, RATE, WINDOW, spectra

STEPS = RATE / HOP  # a second
SLOWEST, FASTEST, LIKELIEST = 60, 200, 115  # beats a minute
FEWEST = 3  # beats that make a rhythm
STIFFNESS = 60  # how hard the chain resists a change of tempo
_BANDS = np.unique(np.geomspace(1, WINDOW // 2, 28).astype(int))
_LAG = 4  # steps over which a rise is measured


def beats(samples: Array) -> Array:
    """The seconds at which beats fall. Silence and steady noise have none."""
    surprise = _surprise(samples)
    onsets = np.maximum(surprise, 0)
    if len(onsets) < STEPS * 60 / SLOWEST or not onsets.any():
        return np.zeros(0)
    murmur = np.median(np.abs(surprise[np.convolve(surprise != 0, np.ones(65), "same") > 0]))
    chain = _chain(onsets / onsets.std(), _period(onsets))
    # The chain keeps time through a break, where nothing should burst.
    peaks = np.array([step + int(onsets[step : step + 7].argmax()) for step in np.maximum(chain - 3, 0)])
    strong = np.quantile(onsets[peaks], 0.8)
    heard = peaks[onsets[peaks] > max(0.25 * strong, 6 * murmur)]
    return heard / STEPS if len(heard) >= FEWEST else np.zeros(0)


def _surprise(samples: Array) -> Array:
    """How much more sharply than usual the sound grows louder at each step."""
    bands = np.concatenate([np.add.reduceat(block, _BANDS[:-1], axis=1) for block in spectra(samples)])
    level = np.sqrt(bands)
    # Beats are felt in the low end, where a hi-hat between them is not.
    level = np.sqrt(level / max(float(level.max()), 1e-12) + 1e-3) * np.linspace(1, 0.3, level.shape[1])
    rise = np.maximum(level - np.pad(level, ((_LAG, 0), (0, 0)), "edge")[:-_LAG], 0).sum(axis=1)
    usual = np.median(sliding_window_view(np.pad(rise, 64, "reflect"), 129)[::16], axis=1).repeat(16)[: len(rise)]
    return rise - usual


def _period(onsets: Array) -> float:
    smooth = np.convolve(onsets, np.hanning(9), "same")
    echo = np.fft.irfft(np.abs(np.fft.rfft(smooth - smooth.mean(), 2 * len(smooth) + 4096)) ** 2)
    lags = np.arange(round(STEPS * 60 / FASTEST), round(STEPS * 60 / SLOWEST) + 1)
    likely = np.exp(-0.5 * (np.log2(STEPS * 60 / lags / LIKELIEST) / 1.4) ** 2)
    best = int(lags[((echo[lags] + 0.5 * echo[2 * lags]) * likely).argmax()])
    # If the steps halfway between are as strong, they are beats too.
    half = round(best / 2)
    return best / 2 if half >= lags[0] and echo[half - 1 : half + 2].max() > 0.75 * echo[best] else best


def _chain(onsets: Array, period: float) -> Array:
    gaps = np.arange(round(period / 2), round(period * 2) + 1)
    cost = STIFFNESS * np.log(gaps / period) ** 2
    lead = int(gaps[-1])
    score, previous = np.concatenate([np.zeros(lead), onsets]), np.zeros(lead + len(onsets), int)
    for start in range(lead, len(score), int(gaps[0])):  # steps this close cannot follow each other
        steps = np.arange(start, min(start + int(gaps[0]), len(score)))
        options = score[steps[:, None] - gaps] - cost
        score[steps] += options.max(axis=1)
        previous[steps] = steps - gaps[options.argmax(axis=1)]
    chain = [len(score) - lead + int(score[-lead:].argmax())]
    while previous[chain[-1]] >= lead:
        chain.append(int(previous[chain[-1]]))
    return np.array(chain[::-1]) - lead

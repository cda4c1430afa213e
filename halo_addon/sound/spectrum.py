"""A sound's power by frequency and time."""

import math
from collections.abc import Iterator
from itertools import accumulate

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array, chunks

RATE = 22_050  # mono samples a second
WINDOW, HOP = 1024, 128


def spectra(samples: Array, hop: int = HOP) -> Iterator[Array]:
    """Blocks of power spectra, one every `hop` samples, each centred on its own instant."""
    windows = sliding_window_view(np.pad(samples, WINDOW // 2), WINDOW)[::hop]
    taper = np.hanning(WINDOW).astype(np.float32)
    for part in chunks(len(windows), 512):
        yield (np.abs(np.fft.rfft(windows[part] * taper)) ** 2).astype(np.float32)


class EmptyBand(ValueError):
    pass


def loudness(samples: Array, lowest: float, highest: float, release: float, fps: float) -> Array:
    """A band's level at each frame: 0 in silence, and 1 at its loudest."""
    hertz = np.fft.rfftfreq(WINDOW, 1 / RATE)
    band = (hertz + hertz[1] / 2 > lowest) & (hertz - hertz[1] / 2 < highest) & (lowest < highest)
    level = np.sqrt(np.concatenate([block[:, band].sum(axis=1) for block in spectra(samples)]))
    if level.max() < 1e-3:
        raise EmptyBand(f"Nothing can be heard between {lowest:g} and {highest:g} Hz.")
    # Each frame takes the peak of the instants nearest to it, so that no drum falls between two.
    starts = np.round((np.arange(int(len(samples) / RATE * fps) + 1) - 0.5) * RATE / HOP / fps).astype(int)
    frames = np.maximum.reduceat(level, starts.clip(0, len(level) - 1)).tolist()
    decay = math.exp(-1 / (release * fps)) if release else 0.0
    return np.array(list(accumulate(frames, lambda held, now: max(held * decay, now)))) / max(frames)

"""A sound's power by frequency and time."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .canvas import Array, chunks

RATE = 22_050  # mono samples a second
WINDOW, HOP = 1024, 128


def spectra(samples: Array) -> Iterator[Array]:
    """Blocks of power spectra, one every HOP samples, each centred on its own instant."""
    windows = sliding_window_view(np.pad(samples, WINDOW // 2), WINDOW)[::HOP]
    taper = np.hanning(WINDOW).astype(np.float32)
    for part in chunks(len(windows), 512):
        yield (np.abs(np.fft.rfft(windows[part] * taper)) ** 2).astype(np.float32)

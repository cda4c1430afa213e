"""Where something starts in a sound: a drum, a note or a chord."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .spectrum import RATE, WINDOW, spectra

HOP = 256
STEPS = RATE / HOP  # a second
SILENCE = 10 ** (-50 / 20)  # as a share of the loudest instant
_BANDS = np.unique(np.geomspace(2, WINDOW * 0.47, 72).astype(int))  # the first bin of each, from 43 Hz to 10 kHz
_REGISTERS = np.searchsorted(_BANDS * RATE / WINDOW, (0, 110, 250, 700, 2000, 5000))
_SLOWER = 4  # pitches are read from a sound at this fraction of the rate, which tells bass notes apart


class Onsets(NamedTuple):
    """A value for each step. The first five are in deviations from the seconds around them."""

    attack: Array  # how sharply it grows louder, with quiet instruments counting as much as loud ones
    blow: Array  # the same, with the loud ones counting most
    thump: Array  # the same again, without the cymbals
    new_bass: Array  # how much the bass notes after the step differ from those before it
    new_chord: Array
    jump: Array  # how much louder it grows, beside the rest of the whole sound
    level: Array  # from 0 to 1


def measure(samples: Array) -> Onsets:
    bands = np.concatenate([np.sqrt(np.add.reduceat(power, _BANDS, axis=1)[:, :-1]) for power in spectra(samples, HOP)])
    level = np.sqrt((bands**2).sum(axis=1))
    # Dividing by this makes a quiet passage count for as much as a loud one.
    usual = (np.sqrt(moving_mean(level**2, 2)) + SILENCE * level.max() + 1e-6)[:, None]
    attacks = _standing_out(np.add.reduceat(_rise(np.log1p(bands * (60 / usual))), _REGISTERS, axis=1))
    rises = _rise(bands)
    jump = rises.sum(axis=1)
    bass, chords = (notes[: len(usual)] / usual for notes in _notes(samples))
    return Onsets(
        attack=attacks.mean(axis=1),
        blow=_standing_out(jump / usual[:, 0]),
        thump=_standing_out(rises[:, : _REGISTERS[4]].sum(axis=1) / usual[:, 0]),
        new_bass=(_change(bass, 0.5) + _change(bass, 1)) / 2,
        new_chord=_change(chords, 0.25),
        jump=jump,
        level=level / (level.max() + 1e-9),
    )


def moving_mean(rows: Array, seconds: float) -> Array:
    """Of the rows that lie within half that time."""
    reach = round(seconds * STEPS / 2)
    return _means(rows, -reach, reach + 1)


def _means(rows: Array, start: int, stop: int) -> Array:
    """For each row, of those from `start` to `stop` rows after it. 0 where there are none."""
    sums = np.concatenate([np.zeros_like(rows[:1]), np.cumsum(rows, axis=0, dtype=float)])
    first, last = ((np.arange(len(rows)) + offset).clip(0, len(rows)) for offset in (start, stop))
    return ((sums[last] - sums[first]).T / np.maximum(last - first, 1)).T.astype(np.float32)


def _rise(bands: Array) -> Array:
    return np.maximum(bands - bands[(np.arange(len(bands)) - 2).clip(0)], 0)


def _standing_out(rows: Array) -> Array:
    rows = rows - moving_mean(rows, 1)
    return rows / (np.sqrt(moving_mean(rows**2, 5)) + 0.1 * rows.std(axis=0) + 1e-6)


def _notes(samples: Array) -> list[Array]:
    """The strength of each of the twelve notes, in the bass and above it."""
    slower = np.pad(samples, (0, -len(samples) % _SLOWER)).reshape(-1, _SLOWER).mean(axis=1)
    hertz = np.fft.rfftfreq(WINDOW, _SLOWER / RATE).clip(1)[:, None]
    is_note = np.round(12 * np.log2(hertz / 440)) % 12 == np.arange(12)
    picks = np.hstack([is_note & (low < hertz) & (hertz < high) for low, high in ((40, 220), (200, 2000))])
    powers = [power @ picks.astype(np.float32) for power in spectra(slower, HOP // _SLOWER)]
    return np.hsplit(np.sqrt(np.concatenate(powers)), 2)


def _change(notes: Array, seconds: float) -> Array:
    reach = round(seconds * STEPS)
    sides = _means(notes, -reach, 0), _means(notes, 0, reach)
    before, after = (side / (np.linalg.norm(side, axis=1, keepdims=True) + 0.02) for side in sides)
    return _standing_out(((after - before) ** 2).sum(axis=1))

"""Finds the beats in a sound: the best chain of its onsets at its tempo. Or its accents, if it has no beat."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array
from . import tempo
from .onsets import SILENCE, STEPS, Onsets, moving_mean

FEWEST = 4  # beats that make a rhythm
STIFFNESS = 4000  # how hard the chain resists a beat that is early or late
CLEAR, FAINT = 0.18, 0.03  # the clarity that shows a passage to have a pulse, and that at which the passage ends
WEAK = 0.2  # as a share of a strong beat's attack
LONGEST_REST = 3  # beats
ACCENT_GAP = 0.25  # seconds


def beats(onsets: Onsets, given_tempo: float = 0) -> Array:
    """The seconds at which beats fall. Silence has none. Nor have noise and speech, unless a tempo is given."""
    period, clarity = tempo.follow(onsets, given_tempo)
    last = len(period) - 1
    is_chosen = np.isin(np.arange(len(period)), _chain(_likeness(onsets, period), period))
    # That chain bends to reach a great change, such as the start. One that counts every onset alike straightens it.
    chain = _chain(5 * _highest(is_chosen, 2) + 3 * (onsets.attack + onsets.blow).clip(0, 4), period)
    near = (chain[:, None] + np.arange(-2, 3)).clip(0, last)
    steps = near[np.arange(len(near)), onsets.jump[near].argmax(axis=1)]
    heard = onsets.level[(steps + 3).clip(max=last)] > SILENCE
    if not given_tempo:
        heard &= _has_pulse(clarity)[steps]
    strength = np.maximum(onsets.attack, onsets.blow)[near].max(axis=1)
    weak = strength < WEAK * np.quantile(strength, 0.75)
    # Hiss stands out too where nothing else plays, but it is no match for the beats around it.
    jumps = onsets.jump[steps]
    weak |= jumps < 2 * WEAK * np.median(sliding_window_view(np.pad(jumps, 5, "reflect"), 11), axis=1)
    heard &= ~_in_break(heard, weak)
    return steps[heard] / STEPS if heard.sum() >= FEWEST else np.zeros(0)


def accents(onsets: Onsets) -> Array:
    """The seconds at which the sound suddenly grows louder, in rhythm or not."""
    jump = onsets.jump
    is_peak = jump == _highest(jump, round(ACCENT_GAP * STEPS))
    return np.flatnonzero(is_peak & (jump > 0.1 * jump.max()) & (jump > 2 * moving_mean(jump, 2))) / STEPS


def strengths(onsets: Onsets, seconds: Array) -> tuple[Array, Array]:
    """How loud the second after each instant is, and how hard the instant itself strikes. Both are from 0 to 1."""
    steps, last = np.round(seconds * STEPS).astype(int), len(onsets.level) - 1
    loud = np.sqrt(moving_mean(onsets.level**2, 1))[(steps + round(0.4 * STEPS)).clip(0, last)]
    hard = _highest(onsets.jump, 3)[steps.clip(0, last)]
    return loud / (loud.max() + 1e-9), hard / (hard.max() + 1e-9)


def _highest(values: Array, reach: int) -> Array:
    return sliding_window_view(np.pad(values, reach), 2 * reach + 1).max(axis=1)


def _likeness(onsets: Onsets, period: Array) -> Array:
    """How much each step is like a beat. Notes between beats are often as loud, but the harmony changes on them."""
    attack, steps = _highest(onsets.attack, 2), np.arange(len(period))
    bass, chord, blow = (np.maximum(each, 0) ** 2 for each in (onsets.new_bass, onsets.new_chord, onsets.blow))
    # A swung or dotted note comes shortly before its beat, and seldom shortly after it.
    quarter, third = (attack[np.round(steps + period / part).astype(int).clip(max=steps[-1])] for part in (4, 3))
    setting = 2 * onsets.new_bass + 1.6 * bass + chord - quarter - 4 * third
    return 2 * onsets.attack + 0.3 * blow + setting + 3 * np.maximum(setting, 0) * onsets.attack.clip(0, 1)


def _chain(likeness: Array, period: Array) -> Array:
    start = lead = round(period.max() * 2) + 1
    score, previous = np.concatenate([np.zeros(lead), likeness]), np.zeros(lead + len(likeness), int)
    while start < len(score):
        usual = float(period[start - lead])
        gaps = np.arange(round(usual / 2), round(usual * 2) + 1)
        steps = np.arange(start, min(start + int(gaps[0]), len(score)))  # steps this close cannot follow each other
        options = score[steps[:, None] - gaps] - STIFFNESS * np.log(gaps / usual) ** 2
        score[steps] += options.max(axis=1)
        previous[steps], start = steps - gaps[options.argmax(axis=1)], start + len(steps)
    last = min(round(period[-1]), len(likeness))
    chain = [len(score) - last + int(score[-last:].argmax())]
    while previous[chain[-1]] >= lead:
        chain.append(int(previous[chain[-1]]))
    return np.array(chain[::-1]) - lead


def _has_pulse(clarity: Array) -> Array:
    """The passages that have a faint pulse throughout, and a clear one somewhere."""
    clarity = moving_mean(clarity, 8)
    passage = np.cumsum(clarity < FAINT)
    return (clarity >= FAINT) & np.isin(passage, passage[clarity > CLEAR])


def _in_break(heard: Array, weak: Array) -> Array:
    """The chain keeps time where nothing plays. That is right only for a short rest between beats that are heard."""
    run = np.cumsum(heard & ~weak)  # a strong beat, and the weak ones after it
    is_break = (np.bincount(run) > 1 + LONGEST_REST) | (np.bincount(run, ~heard) > 0)
    is_break[[0, -1]] = True
    return weak & is_break[run]

"""Remembers where the particles were at each hover flip, so that any frame is one step away."""

from collections.abc import Callable, Sequence
from itertools import takewhile

from ...arrays import Array
from ...timeline.moment import Legs

BUDGET = 1 << 30  # bytes; past this only every second, fourth, ... flip is remembered


class Checkpoints:
    def __init__(self, first: Callable[[bool], Array], advance: Callable[[Array, Legs], Array]) -> None:
        """`first` gives the state at t = 0; `advance` carries a state to the end of its leg."""
        self._first, self._advance = first, advance
        self._states: dict[int, Array] = {}
        self._first_on = False
        self._finished: Sequence[float] = ()
        self._stride = 1

    def state(self, legs: Legs) -> Array:
        """The state at the start of the present leg."""
        if legs.finished is not self._finished or legs.first_on != self._first_on:
            self._forget_what_changed(legs)
        if legs.number in self._states:
            return self._states[legs.number]
        if not self._states:
            self._states[0] = self._first(legs.first_on)
        known = max(number for number in self._states if number <= legs.number)
        state = self._states[known]
        for number in range(known, legs.number):
            state = self._advance(state, legs._replace(number=number, travel=legs.finished[number]))
            self._remember(number + 1, state)
        return state

    def _forget_what_changed(self, legs: Legs) -> None:
        pairs = takewhile(lambda pair: pair[0] == pair[1], zip(self._finished, legs.finished, strict=False))
        same = len(list(pairs)) if legs.first_on == self._first_on else -1
        self._states = {number: state for number, state in self._states.items() if number <= same}
        self._first_on, self._finished = legs.first_on, legs.finished

    def _remember(self, number: int, state: Array) -> None:
        if len(self._states) > max(BUDGET // state.nbytes, 2):
            self._stride *= 2
        self._states = {kept: old for kept, old in self._states.items() if kept % self._stride == 0}
        self._states[number] = state

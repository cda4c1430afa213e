"""A small cache for results whose inputs are too large, or too short-lived, to be kept as lru_cache would."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Result = TypeVar("Result")


class Recent(Generic[Result]):
    def __init__(self, size: int) -> None:
        self._size, self._kept = size, dict[Hashable, Result]()

    def get(self, stamp: Hashable, make: Callable[[], Result]) -> Result:
        self._kept[stamp] = found = self._kept.pop(stamp) if stamp in self._kept else make()
        if len(self._kept) > self._size:
            del self._kept[next(iter(self._kept))]
        return found

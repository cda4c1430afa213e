"""The shapes that one effect has been given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from .shape import Shape


@dataclass
class Target:
    """A shape to morph to. Its numbers may change while a kernel is using it."""

    shape: Shape
    spread_on: str
    scale: float = 1.0
    thickness: float = 0.0
    spin: float = 0.0


class Chosen(NamedTuple):
    own: Shape | None = None
    targets: tuple[Target, ...] = ()
    progress: Callable[[int, float], None] = lambda count, share: None  # of matching that many particles

    @property
    def shapes(self) -> list[Shape]:
        return [shape for shape in (self.own, *(target.shape for target in self.targets)) if shape]

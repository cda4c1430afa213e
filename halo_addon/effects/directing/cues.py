"""A show's cues and its sky."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

TEXT, COUNT = "text:", "count:"  # before words to write, and before a numeral that is gone within a second
SMALL_SKY, TRUE_SKY = 6.0, 150.0  # the heights that suit the presets, and described shells at true scale


class Cue(NamedTuple):
    """Lengths are from the show's handle. A height or a size of 0 is what suits the sky."""

    frame: float
    effect: str  # a description, a preset, a picture's file, or words after TEXT or COUNT
    position: float = 0.0  # of the mortar, along X
    angle: float = 0.0  # degrees from upright, toward +X
    depth: float = 0.0  # of the mortar, along Y
    height: float = 0.0  # from the mortar to the burst
    size: float = 0.0  # width of the burst
    seed: int | None = None


class Sky(NamedTuple):
    width: float
    height: float

    @classmethod
    def of(cls, width: float, height: float, usual_height: float = SMALL_SKY) -> "Sky":
        """A length of 0 follows the other."""
        height = height or width / 2 or usual_height
        return cls(width or 2 * height, height)

    @property
    def room(self) -> float:
        """What the shells are sized to."""
        return min(self)


class Figures(NamedTuple):
    """Of an effect, in the show's sky."""

    size: float
    height: float
    seconds: float  # from its cue to its last spark
    is_from_the_ground: bool = False
    is_picture: bool = False


Measure = Callable[[str], Figures]


class ClearSky:
    """The frames in which no other shell may burn."""

    def __init__(self, highlights: Iterable[Cue], measure: Measure, fps: float) -> None:
        self._measure, self._fps = measure, fps
        self.spans = [(cue.frame, self.end(cue.frame, cue.effect)) for cue in highlights]

    def end(self, frame: float, effect: str) -> float:
        return frame + self._measure(effect).seconds * self._fps

    def allows(self, frame: float, effect: str) -> bool:
        end = self.end(frame, effect)
        return not any(frame < last and first < end for first, last in self.spans)

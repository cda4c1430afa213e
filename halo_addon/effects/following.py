"""The options of following a sound."""

from ..core.settings import Number
from .common import seconds

OPTIONS = (
    Number("lowest", 20.0, "Bottom of the band, in hertz", 0, 11_000, title="Lowest Frequency"),
    Number("highest", 200.0, "Top of the band, in hertz", 1, 100_000, (20, 11_000), title="Highest Frequency"),
    seconds("release", 0.15, "Time in which the value falls back after a peak", 2),
)

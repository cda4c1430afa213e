"""One growing quad for the ring. Each spark is two crossed quads, stretched along its flight."""

import math
from typing import Any

import numpy as np

from ..arrays import Array, even_sample
from ..core.effect import Values
from ..timeline.moment import Moment
from .canvas import Canvas
from .flight import spread
from .mixing import scale_and_shift
from .quads import CORNER_UVS

F32 = np.float32
DRAG = 1.2
STREAK = 0.035  # seconds of flight that a spark's length shows
_ALONG, _ACROSS = np.tile(CORNER_UVS - 0.5, (2, 1)).T[:, None, :, None]  # (spark, corner, axis)


class Shockwave:
    colors = None

    def __init__(self, values: Values, share: float = 1.0, source: object = None) -> None:
        random = np.random.default_rng(values.seed)
        angle, reach, rise, self._luck = random.random((4, values.sparks), F32)[:, even_sample(values.sparks, share)]
        self._angle, self._reach, self._rise = angle * F32(math.tau), 0.15 + 0.4 * np.sqrt(reach), (2 * rise - 1) ** 3
        self.stamp = self.count = 4 + 8 * len(angle)
        self._along = np.tile(_ALONG.repeat(3).astype(F32), min(max(len(angle), 1), 512))
        self._shaped: Any = None

    def cell_uvs(self) -> Array:
        return np.zeros((self.count // 4, 2), F32)

    def _shape(self, values: Values) -> None:
        cosine, sine, flat = np.cos(self._angle), np.sin(self._angle), np.zeros_like(self._angle)
        # The least rise keeps sparks out of the ring's plane, where Cycles would see only one of the two.
        heading = np.stack([cosine, sine, self._rise * (3 * values.spray) + 0.002 * (self._luck - 0.5)], axis=1)
        ends = (heading / np.linalg.norm(heading, axis=1, keepdims=True) * (values.size * self._reach)[:, None])[
            :, None
        ]
        sideways, upward = np.stack([-sine, cosine, flat], axis=1), np.stack([flat, flat, flat + 1], axis=1)
        widths = (
            np.stack([sideways, upward], axis=1).repeat(4, axis=1)
            * (values.particle_size * (0.5 + self._luck))[:, None, None]
        )
        self._ends = (ends + widths * _ACROSS).astype(F32).ravel()

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        values, seconds, position = moment.values, moment.seconds, canvas["position"]
        position[:4, :2] = (CORNER_UVS - 0.5) * (values.size * min(max(seconds / values.life, 0), 1))
        position[:4, 2] = 0
        if (shape := (values.size, values.spray, values.particle_size)) != self._shaped:
            self._shape(values)
            self._shaped = shape
        flown, before = (spread(seconds - lag, values.spark_life, DRAG) for lag in (0, STREAK))
        streak = flown - before + 2 * values.particle_size / max(values.size, 1e-6)
        if self.count > 4:  # a spark's head has flown a little farther than its tail
            scale_and_shift(self._ends, self._along * streak + flown, None, position[4:].reshape(-1))
        if canvas.stale("random"):
            canvas["random"][:4], canvas["random"][4:] = 0, self._luck.repeat(8)
            canvas["ring"][:4], canvas["ring"][4:] = 1, 0

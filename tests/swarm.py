"""An effect that is no part of Halo FX: a cloud that circles, and shrinks under the pointer."""

import numpy as np

from halo_addon.arrays import even_sample
from halo_addon.core.effect import ParticleEffect
from halo_addon.core.settings import Number, Use
from halo_addon.effects import common, features
from halo_addon.looks.particle import Look


class Swarm:
    def __init__(self, values, share, source):
        numbers = np.random.default_rng(values.seed).random((values.count, 3))
        self._turn, self._out, self._luck = numbers[even_sample(values.count, share)].T
        self.count = len(self._luck)

    def draw(self, moment, canvas):
        legs, shrunk = moment.legs("hover", ("speed",), ("speed",))(moment.frame), 0.0
        for number, seconds in enumerate([*legs.finished[: legs.number], legs.travel]):
            shrunk = np.clip(shrunk + (seconds if legs.is_on(number) else -seconds), 0, 1)
        radius = moment.values.target * (0.5 + self._out / 2) * (1 - shrunk / 2)
        angle = self._turn * 2 * np.pi + moment.total("speed")
        canvas["position"][:] = np.stack([radius * np.cos(angle), radius * np.sin(angle), self._luck], axis=1)
        canvas["radius"][:] = 0.4
        canvas["random"][:] = self._luck


SWARM = ParticleEffect(
    "swarm",
    "Swarm",
    (
        common.count(200),
        common.SEED,
        Number("target", 8.0, "Its radius. The name means nothing to Halo FX", 0, 100, use=Use.TRACED),
        common.START_FRAME,
        common.SPEED,
        common.gradient(["#FF8000", "#FFE080"], "Colours of the particles"),
        common.brightness(2.0),
        common.SOFTNESS,
        *common.twinkle(0.0),
    ),
    features=(features.PARTICLES, features.HOVER, features.TURBULENCE, features.TRAILS, features.LOOP),
    kernel=Swarm,
    look=Look,
    hover_radius=lambda values: values.target,
)

"""Draws a real firework. Its smoke is stored first and then its climb, as only these need points outside the burst."""

import math
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from ...arrays import Array, even_sample
from ...core.effect import Values
from ...effects import features
from ...effects.pyro.design import SPRAY_LIFE
from ...effects.pyro.plan import Plan, plan_of, scale_of
from ...timeline.moment import Moment
from .. import flight
from ..canvas import Canvas, Kernel
from ..fireworks.shell import Shell
from . import smoke, sparks, stars
from .bank import Axes, Bank
from .smoke import Air, Glow

DAYLIGHT, OPACITY = 0.55, 0.2  # where particles cover: the light on smoke, and the opacity for each unit of light


class Stage(NamedTuple):
    """What a kernel is to hold besides the smoke."""

    plan: Plan
    climb: bool = True
    burst: bool = True


class Fire:
    """All that burns. The kernel and the lamps share one."""

    def __init__(self, plan: Plan) -> None:
        fired, random = _fired(plan), np.random.default_rng([plan.seed, 1])
        swarms = [*fired.flashes, *(each.swarm for each in fired.stars)]
        swarms += [swarm for each in fired.stars for swarm in sparks.shed(each, random)]
        sprays = [layer for layer in plan.design.layers if layer.pattern in SPRAY_LIFE]
        swarms += [swarm for layer in sprays for swarm in sparks.spray(plan.design, layer, random)]
        self.plan, self.banks = plan, [Bank(swarm) for swarm in sorted(swarms, key=lambda swarm: not swarm.is_climb)]

    def glow(self, moment: Moment, gradient: Array) -> Glow | None:
        """In the object's space. Its light, like `gradient`, is in the scene's colour space."""
        seconds, axes = moment.seconds, _axes(self.plan, moment)
        to_scene = (air := air_of(moment)) and air.to_scene
        burning = [bank.sample(seconds, axes, gradient) for bank in self.banks if bank.span[0] < seconds < bank.span[1]]
        if not burning:
            return None
        place, own, painted = (np.concatenate(each, axis=1) for each in zip(*burning, strict=True))
        light = painted + (np.array(to_scene) @ own if to_scene else own)
        weight = light.sum(axis=0)
        if not (total := weight.sum()) > 0:
            return None
        centre = place @ weight / total
        spread = math.sqrt(((place - centre[:, None]) ** 2).sum(axis=0) @ weight / total)
        radius = math.hypot(0.7 * spread, 0.08 * self.plan.design.width * axes.scale)
        strength = self.plan.exposure * moment.values.brightness
        return Glow(tuple(centre.tolist()), radius, tuple((light.sum(axis=1) * strength).tolist()))


_fires: WeakValueDictionary[Plan, Fire] = WeakValueDictionary()


def fire_of(plan: Plan) -> Fire:
    return _fires.get(plan) or _fires.setdefault(plan, Fire(plan))


def _fired(plan: Plan) -> stars.Fired:
    return stars.fire(plan.design, np.random.default_rng([plan.seed, 0]))


def air_of(moment: Moment) -> Air | None:
    return moment.air if isinstance(moment.air, Air) else None


def _axes(plan: Plan, moment: Moment) -> Axes:
    values, air = moment.values, air_of(moment)
    angle = math.radians(values.wind_direction)
    way = [math.cos(angle), math.sin(angle), 0.0]
    if values.world_gravity and air:
        way = _into_object(air.to_world, angle)
    return Axes(scale_of(plan, values), moment.down or flight.DOWN, tuple(values.wind * part for part in way))


@lru_cache(1024)
def _into_object(to_world: tuple[tuple[float, ...], ...], angle: float) -> list[float]:
    way = np.linalg.pinv(np.array(to_world)[:3, :3]) @ (math.cos(angle), math.sin(angle), 0)
    return (way / (np.linalg.norm(way) or 1)).tolist()


class Real:
    def __init__(self, values: Values, share: float = 1.0, source: Stage | None = None) -> None:
        self.plan, has_climb, has_burst = source or Stage(plan_of(values))
        plan, self._fire = self.plan, fire_of(self.plan) if has_climb or has_burst else None
        random = np.random.default_rng([plan.seed, 2])
        puffs = smoke.puffs(plan.design, _fired(plan), plan.smoke_time, random) if plan.smoke_time else []
        burning = [bank for bank in (self._fire.banks if self._fire else ()) if has_burst or bank.swarm.is_climb]
        self._banks, self._smoky = [*map(Bank, puffs), *burning], len(puffs)
        if share < 1:
            self._banks = [Bank(bank.swarm[even_sample(len(bank.swarm), share)]) for bank in self._banks]
        self._starts = [0, *accumulate(bank.count for bank in self._banks)]
        self.count = self._starts[-1]

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        values, axes, is_painted = moment.values, _axes(self.plan, moment), self.plan.design.is_centred
        covers, air = features.covers(values.blend), air_of(moment)
        brightness = OPACITY * min(2 * values.brightness, 1) if covers else values.brightness * self.plan.exposure
        for number, bank in enumerate(self._banks):
            part, is_smoke = canvas.part(*self._starts[number : number + 2]), number < self._smoky
            seconds = min(max(moment.seconds, bank.span[0]), bank.span[1])
            strength = values.smoke if is_smoke else brightness
            if part.stale("flight", (seconds, axes, strength, covers, air if is_smoke else air and air.to_scene)):
                bank.draw(seconds, axes, strength, covers, is_painted, part)
                if is_smoke:
                    light = smoke.light_on(part["position"], air)
                    part["tint"][:] = np.minimum(light + DAYLIGHT, 1) if covers else light
                elif air and air.to_scene:
                    part["tint"][:] = part["tint"] @ np.array(air.to_scene, np.float32).T
            if part.stale("softness", values.softness):
                part["softness"][:] = values.softness if bank.swarm.softness is None else bank.swarm.softness
                part["born"][:] = -1 if is_smoke or bank.swarm.is_climb else 0  # a stage frames only the rest


def classic(values: Values, share: float = 1.0, source: Stage | None = None) -> Kernel:
    return Real(values, share, source) if values.realistic else Shell(values, share)

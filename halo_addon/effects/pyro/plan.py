"""From an effect's settings to the firework that they ask for."""

from functools import lru_cache
from typing import NamedTuple

from ...core.effect import Values
from ...core.errors import HaloError
from .description import palette
from .design import STREAK, Design, Layer, described, rising_tail

CLASSIC_WIDTH = 90.0  # metres of the real shell that a classic one is a model of
CLASSIC_BRIGHTNESS = 5.0  # that is as bright as a described shell
PALM_ARMS = 11
FALL_DRAG = 1.2  # 1/s; a spark falls no faster than gravity over this


class Plan(NamedTuple):
    """All that a real firework's particles are thrown from."""

    design: Design
    seed: int
    smoke_time: float  # 0 with no smoke
    exposure: float  # the strength of its light, where `brightness` is 1

    @property
    def burning(self) -> tuple[float, float]:
        """Seconds around the cue."""
        return -self.design.climb, self.design.duration


def is_real(values: Values) -> bool:
    return hasattr(values, "description") or getattr(values, "realistic", False)


def plan_of(values: Values) -> Plan:
    smoke_time = values.smoke_time if values.smoke else 0.0
    if hasattr(values, "description"):
        return Plan(described(values.description, values.palette, values.burst_height), values.seed, smoke_time, 1.0)
    return Plan(_classic(values), values.seed, smoke_time, 1 / CLASSIC_BRIGHTNESS)


def scale_of(plan: Plan, values: Values) -> float:
    """The object's units to a metre."""
    return values.size / plan.design.size if values.size or plan.design.is_centred else 1.0


def width(values: Values) -> float:
    try:
        plan = plan_of(values)
    except HaloError:  # which the effect's update reports
        return 1.0
    return plan.design.width * scale_of(plan, values)


def burst_height(values: Values) -> float:
    """Of any firework, above its object's origin."""
    if not hasattr(values, "description"):
        return 0.0
    plan = plan_of(values)
    return 0.0 if plan.design.from_the_ground else plan.design.height * scale_of(plan, values)


def lifespan(values: Values) -> tuple[float, float]:
    plan = plan_of(values)
    last_puff = plan.design.shots[-1][0] + max(layer.burn for layer in plan.design.layers)
    return plan.burning[0], max(plan.burning[1], (last_puff + plan.smoke_time) * bool(plan.smoke_time))


@lru_cache(256)
def _classic(values: Values) -> Design:
    """The number of points depends on no setting that takes keys."""
    metre, burn = max(values.size, 1e-6) / CLASSIC_WIDTH, values.spread_time + values.hold_time + values.fade_time
    pattern, size = "BALL" if values.pattern == "SPHERE" else values.pattern, values.particle_size / metre
    count = {"CROSSETTE": max(values.count // 4, 1), "PALM": min(values.count, PALM_ARMS)}.get(pattern, values.count)
    flames = palette(values.palette)[:2]
    layer = Layer(
        pattern,
        stars=count,
        reach=CLASSIC_WIDTH / 2,
        burn=burn,
        drag=values.drag / values.spread_time,
        sink=values.gravity / FALL_DRAG / metre,
        size=size,
        colors=(flames,) if flames else (),
        is_trailed=values.trail_time > STREAK,
        trail=values.trail_time,
        sparks=values.trail_steps * (values.count // count if pattern == "PALM" else 1),
        spark_size=0.4 * size,
        fray=values.trail_scatter / metre,
        size_spread=values.size_spread,
        twinkle=values.twinkle,
        color_by=values.color_by,
        fade=values.fade_time / burn,
        burn_spread=0.3 * values.burn_spread * values.fade_time / burn,
    )
    has_rocket = values.launch_height > 0
    tail = rising_tail(CLASSIC_WIDTH) if has_rocket else None
    return Design(
        (layer,), values.launch_height / metre, CLASSIC_WIDTH, values.climb_time * has_rocket, tail, is_centred=True
    )

"""Fires a design: the climb, the flash, and the stars of every stage."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...arrays import Array
from ...effects.pyro.design import SPRAY_LIFE, Design, Layer
from ...effects.pyro.vocabulary import FROM_THE_GROUND
from . import burning
from .burning import PAINTED, WAYS
from .patterns import PATTERNS
from .swarm import Sites, Swarm, thrown

STAR_GLOW = 42.0
CLIMB_DRAG = 2.2  # times that a shell's speed falls to 1/e on its way up
SPLIT_AT = 0.5  # share of its burn at which a star splits, or a small shell bursts
SMALL_SHELL = 20  # stars
EARLY = 0.004  # seconds, so that the flash shows on the very frame of the burst


class Stars(NamedTuple):
    layer: Layer
    swarm: Swarm


class Fired(NamedTuple):
    stars: list[Stars]
    flashes: list[Swarm]
    mortars: Sites
    bursts: Sites


def fire(design: Design, random: Generator) -> Fired:
    times, tilts = np.array(design.shots).T
    if len(times) > 1:  # a fuse burns unevenly, and tubes are never quite true
        times, tilts = times + random.uniform(0, 0.04, len(times)) * (times > 0), random.normal(tilts, 0.012)
    mortars = Sites(times - design.climb, np.zeros((5, len(times))), np.zeros((5, len(times))))
    mortars.place[2] = -design.height * design.is_centred
    heights = design.height * (random.uniform(0.9, 1.08, len(times)) if len(times) > 1 else 1)
    rise = np.stack([np.sin(tilts), 0 * tilts, np.cos(tilts)]) * heights
    bursts = Sites(times, mortars.place + np.pad(rise, ((0, 2), (0, 0))), mortars.velocity)
    fired = Fired([], [], mortars, mortars if design.from_the_ground else bursts)
    if design.tail:
        fired.stars.append(_climb(design, design.tail, mortars, rise, random))
    first = design.layers[0]
    if first.pattern == "FLASH":
        fired.flashes.append(_flash(bursts, 1.7 * first.reach, 50, 0.16, is_white=True))
    elif first.pattern not in SPRAY_LIFE:
        fired.flashes.append(_flash(fired.bursts, 0.16 * design.width, 5, 0.13))
    # The parts of one shell share its strength and its pace.
    strength, pace = random.uniform(0.93, 1.07, (2, len(times)))
    for layer in design.layers:
        if layer.pattern in FROM_THE_GROUND and layer.pattern not in SPRAY_LIFE:
            _throw(fired, layer, mortars, tilts, strength, pace, random)
        elif layer.pattern not in SPRAY_LIFE:
            _throw(fired, layer, bursts, tilts, strength, pace, random)
    return fired


def _flash(sites: Sites, size: float, glow: float, life: float, is_white: bool = False) -> Swarm:
    early = sites._replace(time=sites.time - EARLY)
    return replace(thrown(early, 0, burning.flash(is_white), 1, life=life, size=size, glow=glow), softness=3.0)


def _climb(design: Design, tail: Layer, mortars: Sites, rise: Array, random: Generator) -> Stars:
    """It takes no notice of the wind, so that it bursts where it is aimed."""
    layer = tail._replace(burn=design.climb, drag=CLIMB_DRAG / design.climb)
    swarm = _stars(layer, mortars, rise / -math.expm1(-CLIMB_DRAG), design.climb, random)
    return Stars(layer, replace(swarm, drift=0.0, is_climb=True, glow=swarm.glow / 2))


def _throw(
    fired: Fired, layer: Layer, sites: Sites, tilts: Array, strength: Array, pace: Array, random: Generator
) -> None:
    alike = len(sites.time) * layer.stars
    x, y, z = np.concatenate([PATTERNS[layer.pattern](layer.stars, random) for _ in sites.time], axis=1)
    sine, cosine = np.sin(tilts).repeat(layer.stars), np.cos(tilts).repeat(layer.stars)
    splits = layer.pattern in ("CROSSETTE", "SHELLS") or "split" in dict(layer.finishes)
    burn, reach = layer.burn * (SPLIT_AT if splits else 1), layer.reach
    flown = -math.expm1(-layer.drag * burn)
    if layer.pattern in FROM_THE_GROUND:  # it has to make up for its fall
        reach += 0.75 * layer.sink * (burn - flown / layer.drag)
    else:
        reach *= 0.68 if splits else 1
    kick = np.stack([x * cosine + z * sine, y, z * cosine - x * sine]) * strength.repeat(layer.stars) * (reach / flown)
    life = burn * pace.repeat(layer.stars) * random.normal(1, layer.burn_spread, alike).clip(0.75, 1.12)
    if splits:
        _split(fired, layer, sites.repeat(layer.stars), kick, life, random)
    else:
        fired.stars.append(Stars(layer, _stars(layer, sites.repeat(layer.stars), kick, life, random)))


def _split(fired: Fired, layer: Layer, sites: Sites, kick: Array, life: Array, random: Generator) -> None:
    """Stars that end by throwing others: a crossette's four, or a small shell's."""
    burn, count = SPLIT_AT * layer.burn, len(sites.time)
    first = layer._replace(burn=burn, tips=(), finishes=(), fade=0.02, colors=tuple(each[:1] for each in layer.colors))
    then = layer._replace(burn=layer.burn - burn, colors=tuple(each[1:] or each for each in layer.colors))
    if layer.pattern == "SHELLS":  # which fly dark
        first, life = first._replace(size=0.0, sparks=0), life * random.uniform(0.75, 1, count)
        then = then._replace(size=0.75 * layer.size, sparks=layer.sparks // 4, drag=3 / then.burn)
        kicks = np.hstack([PATTERNS["BALL"](SMALL_SHELL, random) for _ in range(count)]) * (0.2 * layer.reach)
    else:
        then = then._replace(size=0.8 * layer.size, sparks=layer.sparks // 2, drag=1.4 / then.burn)
        kicks = _crosses(kick, random) * (0.42 * layer.reach * (0.6 if layer.pattern == "COMET" else 1))
    parents = _stars(first, sites, kick, life, random)
    each, ends, shading = kicks.shape[1] // count, parents.sites(1.0), parents.shading * SPLIT_AT
    life = then.burn * random.uniform(0.85, 1.1, count * each)
    children = _stars(then, ends.repeat(each), kicks, life, random, carried=0.5)
    rows = (parents.row // WAYS * WAYS).repeat(each) + children.row % WAYS  # of their parents' colours
    children = replace(children, row=rows, shade=parents.shade.repeat(each) + shading, shading=shading)
    fired.stars.extend([Stars(first, replace(parents, shading=shading)), Stars(then, children)])
    fired.flashes.append(_flash(ends, 2.5 * layer.size, 20, 0.1))


def _crosses(ways: Array, random: Generator) -> Array:
    """For each way of flight, four directions at right angles that lie roughly across it."""
    axes = ways.T / np.linalg.norm(ways, axis=0).clip(1e-9)[:, None] + random.normal(0, 0.6, ways.T.shape)
    one = np.cross(axes, random.normal(0, 1, axes.shape))
    one, other = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (one, np.cross(axes, one)))
    return np.stack([one, other, -one, -other], axis=1).reshape(-1, 3).T * random.uniform(0.85, 1.1, 4 * len(axes))


def _stars(
    layer: Layer, sites: Sites, kick: Array, life: Array | float, random: Generator, carried: float = 0.0
) -> Swarm:
    count, colors = len(sites.time), layer.colors or ((PAINTED,),)
    burn = burning.stars(colors, layer.tips, layer.finishes, layer.burn, layer.twinkle, layer.fade)
    weight, luck = random.uniform(-1, 1, count), random.random(count)
    shade = luck if layer.color_by == "RANDOM" else 0.0
    if layer.color_by in ("WIDTH", "HEIGHT"):
        along = kick[0 if layer.color_by == "WIDTH" else 2]
        shade = (along - along.min()) / (np.ptp(along) or 1)
    swarm = thrown(
        sites, kick, burn, layer.drag,
        life=life, carried=carried, shade=shade,
        sink=layer.sink * (1 + (0.45 if "flutter" in dict(layer.finishes) else 0.13) * weight),
        size=layer.size * (1 + layer.size_spread * weight),
        glow=STAR_GLOW * random.lognormal(-0.06, 0.35, count),
        row=np.arange(count) % max(len(colors), len(layer.tips)) * WAYS + random.integers(0, WAYS, count),
    )  # fmt: skip
    return replace(swarm, shading=float(layer.color_by == "TIME"))

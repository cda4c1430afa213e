"""Smoke: wisps along the stars' tracks, which the air curls and merges into billows. It has no light of its own."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...arrays import Array
from ...core.color import RGB
from ...effects.pyro.design import SPRAY_LIFE, Design
from . import burning, sparks
from .stars import Fired, Stars
from .swarm import BLOWN, F32, Sites, Swarm, thrown

TRACKS, WISPS = 30, 84  # stars of a shell that smoke, and puffs along each
MOST_TRACKS = 240  # of a cake
BILLOWS = 22  # wisps to each billow
WISP_SIZE, DENSITY = 0.027, 0.15  # as a share of the burst's width, and its brightness in full light
CURL_DRAG = 0.16
NIGHT = np.array([0.024, 0.024, 0.032], F32)  # the light of the sky and the town
SCATTERING = 0.36
BRIGHTEST = 0.65  # light that smoke comes close to, however near a burst is


class Glow(NamedTuple):
    """A burst as one ball of light."""

    place: tuple[float, float, float]
    radius: float
    light: RGB  # the sum, over its sparks, of their colours times the squares of their radii


class Air(NamedTuple):
    to_world: tuple[tuple[float, ...], ...]
    to_scene: tuple[tuple[float, ...], ...] | None  # from Rec.709, where the scene works in another space
    glows: tuple[Glow, ...] = ()  # in the world


def puffs(design: Design, fired: Fired, seconds: float, random: Generator) -> list[Swarm]:
    is_spray = design.layers[0].pattern in SPRAY_LIFE
    width = max(design.width, design.height * (5 if is_spray else 1.1 if design.from_the_ground else 0.55))
    size, shots = WISP_SIZE * width, len(design.shots)
    found = [_along(stars, shots, size, random) for stars in fired.stars if stars.layer.size]
    for layer in design.layers:
        if layer.pattern in SPRAY_LIFE:
            sites = sparks.nozzles(design, layer, random.uniform(0, layer.burn, round(120 * layer.burn)), random)
            sites.place[2] += layer.reach * random.random(len(sites.time)) * (0.9 if layer.pattern == "GERB" else -0.3)
            found.append((sites, np.full(len(sites.time), 0.1 if layer.pattern == "GERB" else 0.35)))
    if not design.from_the_ground:  # the bursting charge
        heart = fired.bursts.repeat(max(90 // shots, 12))
        heart.place[:3] += random.normal(0, 0.04 * design.width, (3, len(heart.time)))
        found.append((heart, np.full(len(heart.time), 2.5 if design.layers[0].pattern == "FLASH" else 0.8)))
    sites = Sites(*(np.concatenate(each, axis=-1) for each in zip(*(sites for sites, _ in found), strict=True)))
    count, curl = len(sites.time), _swirls(sites.place[:3] / width, random)
    kick = width * (0.1 * curl + random.normal(0, 0.014, (3, count)))
    patches = np.exp(0.6 * _swirls(sites.place[:3] * (1.6 / width), random)[0].clip(-3, 1.5))
    swarm = thrown(
        sites, kick, burning.smoke(2.5, 0.25), CURL_DRAG,
        life=seconds * random.uniform(0.35, 0.85, count), sink=-0.4, size=size * random.lognormal(0, 0.3, count),
        glow=DENSITY * np.concatenate([amount for _, amount in found]) * patches * random.uniform(0.7, 1.3, count),
    )  # fmt: skip
    swarm.velocity[BLOWN] = 1 + 0.15 * curl[2]  # the wind comes in gusts
    some = swarm[random.permutation(count)[: math.ceil(count / BILLOWS)]]
    billows = replace(
        some,
        life=(seconds * random.uniform(0.7, 1, len(some))).astype(F32),
        size=(4.6 * size * random.uniform(0.7, 1.3, len(some))).astype(F32),
        glow=0.45 * np.sqrt(some.glow * F32(DENSITY)),
        burn=burning.smoke(2.6, 0.45),
    )
    return [replace(each, softness=0.55) for each in (swarm, billows)]


def _along(stars: Stars, shots: int, size: float, random: Generator) -> tuple[Sites, Array]:
    """Puffs along the tracks of some stars, and the smoke in each: less where they lie close together."""
    layer, is_alone = stars.layer, stars.layer.pattern == "COMET"
    tracks = math.ceil(min(TRACKS * shots, MOST_TRACKS) * min(layer.stars / 150 + 0.3, 1))
    some = Stars(layer, stars.swarm[random.permutation(len(stars.swarm))[:tracks]])
    each = max(3 * WISPS // shots, WISPS) if is_alone else WISPS
    share = sparks.along(some, each, random)
    sites = some.swarm.sites(0.9 * share)
    ends = sites.place[:4].reshape(4, len(some.swarm), each)[..., [0, -1]]
    gap = np.linalg.norm(ends[..., 1] - ends[..., 0], axis=0)[:, None] / each
    # Tracks crowd together near the burst.
    amount = np.minimum(3 * gap / size, 1) * (1.0 if is_alone else np.linspace(0.15, 1.2, each))
    return sites, np.broadcast_to(amount * (0.35 if stars.swarm.is_climb else 1), share.shape).ravel()


def _swirls(places: Array, random: Generator) -> Array:
    """A smooth field of three rows, with large swirls and weaker small ones."""
    rates = np.array([4, 6, 10, 17, 28, 45])[:, None]
    waves = np.sin(random.normal(0, 0.8, (6, 3)) * rates @ places + random.uniform(0, math.tau, (6, 1)))
    return random.normal(0, 1, (3, 6)) @ (waves * (2.2 / rates) ** 0.5)


@lru_cache(1)
def _as_arrays(glows: tuple[Glow, ...]) -> tuple[Array, Array, Array]:
    places, radii, lights = (np.array(each, F32) for each in zip(*glows, strict=True))
    return places, radii**2, lights * F32(SCATTERING)


def light_on(position: Array, air: Air | None) -> Array:
    """The colour of smoke at those places in the object."""
    if not (air and air.glows):
        return NIGHT
    (places, cores, lights), to_world = _as_arrays(air.glows), np.array(air.to_world, F32)
    position, places = position @ to_world[:3, :3].T, places - to_world[:3, 3]
    squares = position @ (-2 * places.T)
    squares += np.einsum("pk,pk->p", position, position)[:, None]
    squares += np.einsum("gk,gk->g", places, places) + cores
    light = np.reciprocal(np.maximum(squares, cores + F32(1e-12), out=squares), out=squares) @ lights
    light /= 1 + light.sum(axis=1, keepdims=True) / F32(2 * BRIGHTEST)
    return light + NIGHT

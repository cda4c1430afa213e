"""What stars shed as they fly: trails, glitter and crackle. Also the sprays of gerbs and waterfalls."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ...arrays import Array
from ...effects.pyro.design import CRACKLE_TIME, SPRAY_LIFE, STREAK, Design, Layer
from ...effects.pyro.vocabulary import FLAMES, Flame
from . import burning
from .burning import PAINTED, WAYS
from .stars import Stars
from .swarm import F32, Sites, Swarm, thrown

SPARK_GLOW, SPARK_DRAG = 6.0, 3.5
PLAIN_TRAILS = 25_000  # sparks of a shell, beyond which each is fainter
POPS, POP_SPARKS = 4, 9  # of a star that crackles
SPRAY_RATE = {"GERB": 1100, "WATERFALL": 1300}  # sparks a second
STREAK_DOTS, STREAK_TIME = 9, {"GERB": 0.045, "WATERFALL": 0.16}  # that follow each of those, within so many seconds
WATERFALL_TUBES = 41


def shed(stars: Stars, random: Generator) -> list[Swarm]:
    layer, starts = stars.layer, dict(stars.layer.finishes)
    swarms = [_trail(stars, random)] if layer.sparks else []
    if "glitter" in starts and layer.sparks:
        swarms.append(_glitter(stars, starts["glitter"], random))
    if "crackle" in starts:
        swarms.append(_crackle(stars, random))
    return [replace(swarm, is_climb=stars.swarm.is_climb) for swarm in swarms]


def along(stars: Stars, each: int, random: Generator) -> Array:
    """Shares of each star's life. They bunch up at first, where it is fast, and so lie evenly along its track."""
    shares = np.linspace(0, 1, 48)
    covered = -np.expm1(-stars.layer.bunching * shares) + 0.12 * stars.layer.bunching * shares
    steps = (np.arange(each) + random.random((len(stars.swarm), each))) / each
    return np.interp(steps, covered / covered[-1], shares).astype(F32)


def _flames(stars: Stars, share: Array) -> tuple[tuple[Flame, ...], Array]:
    """The colours of sparks, and which of them each has. A red chrysanthemum has gold trails."""
    layer, colors = stars.layer, stars.layer.colors or ((PAINTED,),)
    shed_by = [
        [
            layer.tail
            or (flame if flame.is_metal or flame is PAINTED or not layer.is_trailed else _metal_of(each, flame))
            for flame in each
        ]
        for each in colors
    ]
    flames = tuple(dict.fromkeys(flame for each in shed_by for flame in each))
    stages = np.array([len(each) for each in colors])
    table = np.array([[flames.index(each[min(at, len(each) - 1)]) for at in range(stages.max())] for each in shed_by])
    which = (stars.swarm.row // WAYS % len(colors))[:, None]
    return flames, table[which, burning.stage_at(share, stages[which])].ravel()


def _metal_of(flames: tuple[Flame, ...], flame: Flame) -> Flame:
    return next((each for each in flames if each.is_metal), FLAMES["silver" if flame == FLAMES["white"] else "gold"])


def _trail(stars: Stars, random: Generator) -> Swarm:
    (layer, swarm), each = stars, stars.layer.sparks
    share = along(stars, each, random)
    flames, flame = _flames(stars, share)
    count = share.size
    is_spark = np.array([layer.is_trailed or (each.is_metal and layer.trail > STREAK) for each in flames])[flame]
    luck, weight = random.random((2, count), F32)
    life = np.where(is_spark, layer.trail * (0.4 + 0.75 * luck**1.2), min(layer.trail, STREAK) * (0.6 + 0.4 * luck))
    # Most stay close to the track, and a few fly wide.
    kick = random.standard_normal((3, count), F32) * (layer.fray * (0.3 + 2.2 * weight**6) * (0.1 + 0.9 * is_spark))
    glow = np.where(is_spark, random.lognormal(-0.15, 0.5, count), 1.9) * (swarm.glow / swarm.glow.mean()).repeat(each)
    glow *= min((PLAIN_TRAILS / (layer.stars * each)) ** 0.4, 1)
    # Tracks crowd together near the burst, and a dying star sheds less.
    glow *= ((0.04 + (share * layer.bunching * 1.5) ** 1.5).clip(0, 1) * (1.12 - share**4)).ravel()
    if "strobe" in (starts := dict(layer.finishes)):
        glow *= is_spark | (share.ravel() < starts["strobe"])
    if "flutter" in starts:
        glow *= is_spark
    burn = burning.sparks(flames, layer.trail, (0.35 + layer.twinkle) * bool(is_spark.any()))
    return thrown(
        swarm.sites(share), kick, burn, SPARK_DRAG,
        life=life, carried=0.08, sink=layer.sink * (0.1 + 0.3 * weight) * is_spark,
        size=layer.spark_size * (0.75 + 0.5 * luck), glow=SPARK_GLOW * glow,
        row=flame * WAYS + random.integers(0, WAYS, count),
        shade=(swarm.shade[:, None] + swarm.shading * share).ravel(),
    )  # fmt: skip


def _glitter(stars: Stars, start: float, random: Generator) -> Swarm:
    layer = stars.layer
    share = start + (1 - start) * along(stars, max(layer.sparks // 3, 1), random)
    (flames, flame), count = _flames(stars, share), share.size
    return thrown(
        stars.swarm.sites(share), random.normal(0, 2 * layer.fray, (3, count)), burning.glitter(flames), SPARK_DRAG,
        life=layer.trail * random.uniform(0.3, 1.1, count), carried=0.1,
        sink=layer.sink * random.uniform(0.2, 0.6, count),
        size=1.15 * layer.spark_size, glow=7 * SPARK_GLOW * random.lognormal(0, 0.5, count), row=flame * WAYS,
    )  # fmt: skip


def _crackle(stars: Stars, random: Generator) -> Swarm:
    """Each star ends as a few grains, which go off one after another."""
    layer, swarm = stars
    pops = POPS * (12 if layer.pattern == "COMET" else 1)
    first = 0.3 if layer.pattern == "COMET" else 0.72
    grains = swarm.sites(random.uniform(first, 1 + 0.5 * CRACKLE_TIME / layer.burn, (len(swarm), pops)))
    grains.place[:3] += random.normal(0, 3 * layer.spark_size, (3, len(grains.time)))
    count = len(grains.time) * POP_SPARKS
    return thrown(
        grains.repeat(POP_SPARKS), random.normal(0, 3.4 * layer.spark_size, (3, count)), burning.flash(False), 22,
        life=random.uniform(0.12, 0.3, count), size=1.05 * layer.spark_size,
        glow=9 * SPARK_GLOW * random.lognormal(0, 0.5, count),
    )  # fmt: skip


def nozzles(design: Design, layer: Layer, times: Array, random: Generator) -> Sites:
    """Where a spray comes from at those times: a gerb's mouth, or any tube on a waterfall's sagging line."""
    place = np.zeros((5, len(times)))
    if layer.pattern == "WATERFALL":
        across = random.integers(0, WATERFALL_TUBES, len(times)) / (WATERFALL_TUBES - 1) * 2 - 1
        place[0], place[2] = across * design.width / 2, layer.reach * (0.95 + 0.05 * across**2)
    return Sites(times, place, np.zeros_like(place))


def spray(design: Design, layer: Layer, random: Generator) -> list[Swarm]:
    count, lasts = round(SPRAY_RATE[layer.pattern] * layer.burn), SPRAY_LIFE[layer.pattern]
    times = np.sort(random.uniform(0, layer.burn, count))
    sites, luck = nozzles(design, layer, times, random), random.random(count)
    # It takes a moment to catch and to die, and sputters meanwhile.
    force = np.minimum(np.minimum(times, layer.burn - times) / 0.7 + 0.25, 1)
    force *= 1 + 0.05 * np.sin(times * 9) * np.sin(times * 3.7)
    if layer.pattern == "GERB":
        drag, sink = 1.3, 1.0 * layer.reach
        kick = random.normal((0, 0, 1), (0.085, 0.085, 0), (count, 3)).T * random.uniform(0.55, 1, count)
        kick *= 2.05 * layer.reach * force
    else:
        drag, sink = 1.1, 0.42 * layer.reach
        kick = random.normal((0, 0, -0.04), (0.02, 0.02, 0.02), (count, 3)).T * layer.reach
    flames = tuple(dict.fromkeys(flame for each in layer.colors for flame in each))
    which, flame = random.integers(0, len(layer.colors), count), np.zeros(count, int)
    for number, each in enumerate(layer.colors):
        stage = burning.stage_at(times[which == number] / layer.burn, len(each))
        flame[which == number] = np.array([flames.index(one) for one in each])[stage]
    swarm = thrown(
        sites, kick, burning.sparks(flames, lasts, 0.6), drag,
        life=lasts * (0.3 + 0.7 * luck), sink=sink * random.uniform(0.75, 1.1, count),
        size=layer.size * (0.6 + 0.6 * luck), glow=SPARK_GLOW * random.lognormal(-0.3, 0.8, count) * force,
        row=flame * WAYS + random.integers(0, WAYS, count),
    )  # fmt: skip
    swarm, starts, swarms = replace(swarm, drift=0.5), dict(layer.finishes), []
    if "crackle" in starts:
        swarms.append(_crackle(Stars(layer._replace(spark_size=layer.size, burn=lasts), swarm[::30]), random))
    if starts.keys() & {"glitter", "strobe"}:
        some = swarm[::2]
        swarms.append(replace(some, burn=burning.glitter(flames), glow=8 * some.glow, size=1.4 * some.size))
    streaks, behind = (
        swarm[np.arange(count).repeat(STREAK_DOTS)],
        ((np.arange(STREAK_DOTS) + random.random((count, STREAK_DOTS))) / STREAK_DOTS).astype(F32).ravel(),
    )
    born = streaks.born + behind * F32(STREAK_TIME[layer.pattern])
    return [replace(streaks, born=born, glow=streaks.glow * (1 - 0.8 * behind)), *swarms]

"""A firework in figures, at true scale: all that its kernel needs to know."""

import math
from functools import lru_cache
from typing import NamedTuple

from ...core.errors import HaloError
from . import description
from .description import Description, Part
from .vocabulary import FLAMES, FROM_THE_GROUND, KINDS, Calibre, Flame, calibre_of

LONGEST_BURN = 1.2  # times the usual, for the slowest star of the slowest shell
CRACKLE_TIME = 0.7  # seconds for which a star crackles after it has burnt
METAL_TRAIL = 0.8  # seconds for which the sparks of gold and silver glow, where the kind has no trail of its own
STREAK = 0.35  # seconds for which a star that burns clean leaves a streak
SPRAY_LIFE = {"GERB": 1.7, "WATERFALL": 3.4}  # seconds for which their sparks fly
CAKE_SHOTS, CAKE_PACE, FAN_ROW, WIDEST_TILT = 25, 0.35, 7, math.radians(32)
MOST_SPARKS = 1_500_000  # beyond which trails are thinned


class Layer(NamedTuple):
    """Stars of one sort."""

    pattern: str
    stars: int
    reach: float  # how far they fly
    burn: float  # seconds
    drag: float  # 1/s
    sink: float  # m/s
    size: float  # diameter of a star
    colors: tuple[tuple[Flame, ...], ...]  # for each share of them, in turn. With none, a gradient colours them
    tips: tuple[Flame, ...] = ()
    finishes: tuple[tuple[str, float], ...] = ()  # with the share of the burn at which each starts
    is_trailed: bool = False  # they shed sparks whatever their colour
    tail: Flame | None = None  # the colour of those sparks, where it is not the usual one
    trail: float = 0.0  # seconds for which a spark glows
    sparks: int = 0  # that each star sheds
    spark_size: float = 0.0
    fray: float = 0.0  # how far the sparks scatter
    size_spread: float = 0.25
    twinkle: float = 0.25
    color_by: str = "TIME"  # what the gradient follows
    fade: float = 0.25  # the share of its burn in which a star dies
    burn_spread: float = 0.055  # deviation of the stars' lives, as a share
    bunching: float = 2.6  # how much faster than later on a star sheds sparks at first, as a power of e

    @property
    def lasts(self) -> float:
        """Seconds until the last spark is out."""
        after = SPRAY_LIFE.get(self.pattern, self.trail)
        return LONGEST_BURN * (self.burn + after) + CRACKLE_TIME * ("crackle" in dict(self.finishes))


class Design(NamedTuple):
    layers: tuple[Layer, ...]
    height: float  # of the burst above the mortar, or of the top of a piece from the ground
    width: float
    climb: float  # seconds from the launch to the burst. 0 for a piece from the ground
    tail: Layer | None = None  # what shows of the climb
    shots: tuple[tuple[float, float], ...] = ((0.0, 0.0),)  # seconds after the first, and radians toward +X
    is_centred: bool = False  # the origin is the burst, and not the mortar

    @property
    def from_the_ground(self) -> bool:
        return self.layers[0].pattern in FROM_THE_GROUND

    @property
    def duration(self) -> float:
        """Seconds from the cue until the last spark is out."""
        return self.shots[-1][0] + max(layer.lasts for layer in (*self.layers, self.tail) if layer)

    @property
    def size(self) -> float:
        """What the `size` setting measures."""
        return max(self.width, self.height) if self.from_the_ground else self.width


@lru_cache(4096)
def described(text: str, palette: str = "", height: float = 0.0) -> Design:
    """Raises HaloError if a word is wrong. A `height` overrules the description's."""
    said = description.parse(text)
    _recolor(said, description.palette(palette))
    main = KINDS[said.parts[0].kind]
    usual = 40 if said.is_cake else 50 if main.pattern in FROM_THE_GROUND else 75
    calibre = calibre_of(said.numbers.get("calibre", usual))
    own_height = calibre.height * {"MINE": 0.6, "GERB": 0.12, "WATERFALL": 0.3}.get(main.pattern, 1)
    height = height or said.numbers.get("height", own_height)
    shots = _shots(said, main.pattern)
    burn = said.numbers.get("duration") if len(shots) == 1 else None
    if said.tail and main.pattern in FROM_THE_GROUND:  # as in "Red Comet w/ Silver Tail"
        said.parts[0].tail = said.tail.colors[0][0] if said.tail.colors else FLAMES["gold"]
        said.parts[0].finishes |= said.tail.finishes
    layers = [each for part in said.parts for each in _layers(part, calibre, height, burn, part is said.parts[0])]
    sparks = len(shots) * sum(layer.stars * (layer.sparks + 1) * _BRANCHES.get(layer.pattern, 1) for layer in layers)
    if len(shots) * sum(layer.stars for layer in layers) > MOST_SPARKS / 10 and main.pattern not in SPRAY_LIFE:
        raise HaloError(f"{len(shots)} shots of that size have too many stars. Use fewer shots or a smaller calibre.")
    layers = [layer._replace(sparks=int(layer.sparks * min(MOST_SPARKS / sparks, 1))) for layer in layers]
    if main.pattern in FROM_THE_GROUND:
        width = {"WATERFALL": 2 * height, "GERB": 0.4 * height}.get(main.pattern, calibre.width * main.width)
        return Design(tuple(layers), height, width, 0.0, None, shots)
    climb = calibre.climb * math.sqrt(height / calibre.height)
    tail = rising_tail(calibre.width, said.tail)
    return Design(tuple(layers), height, calibre.width * main.width, climb, tail, shots)


_BRANCHES = {"CROSSETTE": 3, "SHELLS": 20}  # about how many times as many stars they come to


def star_size(width: float) -> float:
    """A star is drawn as large as its glare, which grows more slowly than its shell does."""
    return 0.09 * width**0.615


def rising_tail(width: float, part: Part | None = None) -> Layer:
    """Without one in the description, only the fuse's few sparks show."""
    size = star_size(width)
    fuse = Layer(
        "COMET", 1, 0, 0, 0, 0, 0.45 * size, ((FLAMES["gold"],),),
        is_trailed=True, trail=0.45, sparks=260, spark_size=0.22 * size, fray=0.25 * size, twinkle=0.7,
    )  # fmt: skip
    if part is None:
        return fuse
    return fuse._replace(
        size=1.2 * size, colors=tuple(map(tuple, part.colors)) or fuse.colors, finishes=_finishes(part, ""),
        trail=1.2, sparks=2200, spark_size=0.36 * size, fray=0.8 * size,
    )  # fmt: skip


def _recolor(said: Description, palette: tuple[Flame, ...]) -> None:
    """Each colour that burns clean takes the palette's next one. Gold and silver stay."""
    taken: dict[Flame, Flame] = {}

    def recolored(flames: list[Flame]) -> list[Flame]:
        for flame in flames:
            if not (flame.is_metal or flame in taken):
                taken[flame] = palette[len(taken) % len(palette)]
        return [taken.get(flame, flame) for flame in flames]

    for part in said.parts:
        part.colors = part.colors or [[FLAMES["white" if "strobe" in part.finishes else _usual_color(part)]]]
    for part in filter(None, (*said.parts, said.tail) if palette else ()):
        part.colors, part.tips = [recolored(each) for each in part.colors], recolored(part.tips)


def _usual_color(part: Part) -> str:
    return "gold" if part.finishes else KINDS[part.like or part.kind].color


def _finishes(part: Part, own: str) -> tuple[tuple[str, float], ...]:
    return tuple(({own: 0.0} if own else {}).items()) + tuple((name, late / 2) for name, late in part.finishes.items())


def _layers(part: Part, calibre: Calibre, height: float, burn: float | None, is_main: bool) -> list[Layer]:
    shape, stars = KINDS[part.kind], KINDS[part.like or part.kind]
    is_ball = shape.pattern == "BALL" and part.kind != "pistil"
    if is_ball and stars.pattern != "BALL":  # "crossette willow" is a crossette, as "willow crossette" is
        shape, stars = stars, shape
    elif is_ball and part.kind == "peony":
        shape = stars
    flies = shape if shape.pattern in ("COMET", "CROSSETTE") or is_ball else stars
    size, colors = star_size(calibre.width), tuple(map(tuple, part.colors))
    finishes = _finishes(part, stars.finish)
    is_trailed = bool(shape.trail or stars.trail or part.tail) or "glitter" in part.finishes
    is_metal = any(flame.is_metal for each in colors for flame in each) and "strobe" not in part.finishes
    trail = max(shape.trail, stars.trail) or (METAL_TRAIL if is_trailed or is_metal else STREAK)
    usual_burn = calibre.burn * flies.burn
    reach = calibre.width * shape.width / 2
    if shape.pattern in FROM_THE_GROUND:
        reach = height if is_main else 0.5 * height
    count = max(round(calibre.stars * shape.stars), 1 if shape.pattern == "COMET" else 6)
    if shape.pattern in SPRAY_LIFE:
        usual_burn, size, trail = 10.0, 0.018 * height**0.75, 0.0
    burn = burn or usual_burn
    sparks = 190 * max(shape.sparks, stars.sparks) * (calibre.width / 90) ** 0.35 if trail > STREAK else 70
    layer = Layer(
        shape.pattern, count, reach, burn, flies.drag / min(burn, usual_burn), flies.sink * (calibre.width / 90) ** 0.4,
        size * flies.head, colors, tuple(part.tips), finishes, is_trailed, part.tail, trail, round(sparks),
        0.3 * size, 0.2 * size * max(shape.fray, stars.fray), bunching=flies.drag,
    )  # fmt: skip
    if shape.pattern == "COMET" and stars.pattern == "CROSSETTE":
        return [layer._replace(finishes=(*finishes, ("split", 0.0)))]
    if shape.pattern == "SATURN":
        planet = layer._replace(pattern="BALL", stars=round(1.5 * count), reach=0.45 * reach, colors=colors[:1])
        return [layer._replace(pattern="RING", colors=colors[1:] or colors), planet]
    return [layer]


def _shots(said: Description, pattern: str) -> tuple[tuple[float, float], ...]:
    """A cake's tubes, in the order in which they fire. Those of a row fire together."""
    count = round(said.numbers.get("shots", CAKE_SHOTS if said.is_cake else 1))
    if count > 1 and pattern in SPRAY_LIFE:
        raise HaloError("A gerb or a waterfall burns once, and cannot be a cake.")
    if said.sweep == "z":
        rows = [[abs(at / (FAN_ROW - 1) % 2 - 1) * -2 + 1] for at in range(count)]
    else:
        across = next((size for size in (5, 7, 6, 4) if not count % size), min(count, 5))
        fan = [2 * at / (across - 1) - 1 for at in range(across)] if across > 1 else [0.0]
        row = {"fan": fan, "v": [-0.7, 0.7], "w": [-1.0, -0.35, 0.35, 1.0]}.get(said.sweep, [0.0])
        rows = [row[: count - first] for first in range(0, count, len(row))]
    pace = CAKE_PACE * (0.45 if said.sweep == "z" else len(rows[0]) ** 0.75)
    pace = said.numbers["duration"] / (len(rows) - 1) if "duration" in said.numbers and len(rows) > 1 else pace
    return tuple((number * pace, tilt * WIDEST_TILT) for number, row in enumerate(rows) for tilt in row)

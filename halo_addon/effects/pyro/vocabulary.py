"""The trade's words, and the figures behind them. Lengths are in metres, and colours are linear Rec.709."""

from bisect import bisect
from typing import NamedTuple

from ...core.color import RGB


class Flame(NamedTuple):
    color: RGB
    is_metal: bool = False  # it burns by shedding sparks, and so leaves a trail


FLAMES = {
    "red": Flame((1.0, 0.035, 0.03)),
    "orange": Flame((1.0, 0.19, 0.02)),
    "yellow": Flame((1.0, 0.62, 0.04)),
    "lemon": Flame((0.85, 0.95, 0.07)),
    "lime": Flame((0.4, 1.0, 0.04)),
    "green": Flame((0.07, 1.0, 0.13)),
    "aqua": Flame((0.05, 1.0, 0.6)),
    "cyan": Flame((0.05, 0.65, 1.0)),
    "blue": Flame((0.07, 0.15, 1.0)),
    "purple": Flame((0.4, 0.08, 1.0)),
    "magenta": Flame((1.0, 0.05, 0.7)),
    "pink": Flame((1.0, 0.17, 0.32)),
    "white": Flame((1.0, 0.95, 0.9)),
    "gold": Flame((1.0, 0.44, 0.11), is_metal=True),
    "silver": Flame((0.92, 0.9, 1.0), is_metal=True),
}
MULTICOLOR = ("red", "green", "blue", "yellow", "purple")


class Kind(NamedTuple):
    """A kind of firework. Its figures are multiples of those of a peony of the same calibre, unless a unit is given."""

    pattern: str
    color: str = "red"  # where none is named
    stars: float = 1.0
    width: float = 1.0
    burn: float = 1.0
    drag: float = 2.6  # times that a star's speed falls to 1/e while it burns
    sink: float = 7.0  # m/s at which a star falls once the air has stopped it
    head: float = 1.0  # size of a star
    trail: float = 0.0  # seconds for which its sparks glow. With 0, only gold and silver shed any
    sparks: float = 1.0  # how many it sheds
    fray: float = 1.0  # how far they scatter
    finish: str = ""


KINDS = {
    "peony": Kind("BALL"),
    "chrysanthemum": Kind("BALL", "gold", burn=1.1, head=0.8, trail=1.4),
    "dahlia": Kind("BALL", stars=0.25, width=1.1, burn=1.25, drag=2.0, sink=10, head=1.7),
    "brocade": Kind("BALL", "gold", 0.7, 1.1, 1.7, 3.4, 7, 0.55, trail=2.0, sparks=2.2, fray=1.7),
    "kamuro": Kind("BALL", "gold", 0.8, 1.1, 3.6, 6.5, 13, 0.5, trail=3.0, sparks=2.6, fray=1.2),
    "willow": Kind("BALL", "gold", 0.55, 1.0, 2.5, 4.6, 9, 0.4, trail=3.2, sparks=2.4, fray=0.6),
    "palm": Kind("PALM", "gold", 0.07, 1.1, 1.3, 2.0, 13, 1.7, trail=1.9, sparks=11, fray=2.4),
    "spider": Kind("BALL", "gold", 0.45, 1.25, 0.5, 1.5, 4, 0.6, trail=1.3, sparks=1.8, fray=0.5),
    "horsetail": Kind("TUFT", "gold", 0.3, 0.4, 2.0, 3.4, 17, 0.6, trail=2.2, sparks=3, fray=1.2),
    "crossette": Kind("CROSSETTE", "silver", 0.12, 1.0, 1.1, 2.0, 8, 1.2, sparks=1.5),
    "ring": Kind("RING", stars=0.3, burn=0.9, sink=4, head=1.15),
    "saturn": Kind("SATURN", stars=0.3, burn=0.9, sink=4, head=1.1),
    "heart": Kind("HEART", stars=0.35, burn=0.9, sink=3, head=1.15),
    "falling leaves": Kind("CLOUD", stars=0.55, width=0.55, burn=3.0, drag=10, sink=5, head=0.65, finish="flutter"),
    "time rain": Kind("BALL", "gold", 0.3, 1.0, 1.9, 3.4, 9, 0.9, trail=2.4, sparks=2, fray=3, finish="glitter"),
    "salute": Kind("FLASH", "silver", 1.6, 0.45, 0.28, 4.5, 3, 0.35, trail=0.4, sparks=0.25),
    "shell of shells": Kind("SHELLS", stars=0.09, width=1.5, burn=1.15),
    "pistil": Kind("BALL", stars=0.45, width=0.42, burn=1.0, sink=6, head=1.15),
    "comet": Kind("COMET", "gold", 0, 0.3, 1.1, 1.3, 14, 2.2, trail=1.1, sparks=22, fray=3),
    "mine": Kind("MINE", stars=1.0, width=0.8, burn=0.9, drag=2.6, sink=9),
    "gerb": Kind("GERB", "gold"),
    "waterfall": Kind("WATERFALL", "silver"),
}
FROM_THE_GROUND = ("COMET", "MINE", "GERB", "WATERFALL")
FINISHES = ("strobe", "glitter", "crackle")
SWEEPS = ("straight", "fan", "z", "v", "w")  # of a cake's tubes

_OTHER_WORDS = {
    "chrysanthemum": "chrys, chry, chrysanth, mum, kiku, wave",
    "peony": "peonies, pny, botan",
    "brocade": "broc, brc",
    "kamuro": "kam, crown, nishiki, nishiki kamuro",
    "willow": "wil, wllw",
    "palm": "palm tree, coconut, coco",
    "horsetail": "horse tail",
    "crossette": "cross, crosette, xette",
    "saturn": "saturn ring",
    "falling leaves": "falling leaf, leaves",
    "time rain": "timerain, timed rain",
    "salute": "report, maroon",
    "shell of shells": "shell of shell, sos, thousand flowers",
    "pistil": "pist, pstl, core, center, centre",
    "gerb": "gerbe, fountain, ftn",
    "waterfall": "water fall, niagara",
    "strobe": "strobing, strb, blink, blinking, flashing",
    "glitter": "glittering, glit, gltr, flitter",
    "crackle": "crackling, crack, crkl, dragon eggs",
    "tail": "rising tail, tailed, trunk",
    "tips": "tip, tipped",
    "red": "rd, crimson",
    "orange": "org, orng",
    "yellow": "yel, ylw",
    "green": "grn",
    "aqua": "turquoise, sea blue",
    "cyan": "sky blue",
    "blue": "blu",
    "purple": "purp, ppl, violet",
    "magenta": "fuchsia",
    "pink": "pnk",
    "white": "wht",
    "gold": "golden, gld",
    "silver": "silv, slv, slvr, ti, titanium",
    "multicolor": "multicolour, multi color, multi colour, multi, rainbow, assorted, mixed, variegated",
    "fan": "fanned",
    "z": "zigzag, zipper",
    "cake": "barrage",
    "with": "w/",
    "and": "&, +, /",
    "to": ">, ->, →, changing to",
    "changing": "color change, colour change",
    "shell": "aerial, star, shape, shaped, color, colour, effect, ball, burst, bright",  # these add nothing
}
_OWN_WORDS = (*FLAMES, *KINDS, *FINISHES, *SWEEPS, *_OTHER_WORDS)
WORDS = {word: word for word in _OWN_WORDS} | {
    other: word for word, others in _OTHER_WORDS.items() for other in others.split(", ")
}


class Calibre(NamedTuple):
    """A peony of one size."""

    millimetres: float  # the trade counts 25 to the inch
    height: float
    width: float
    climb: float  # in seconds
    stars: float
    burn: float  # in seconds


CALIBRES = (
    Calibre(10, 15, 8, 1.0, 10, 1.0),
    Calibre(30, 42, 22, 1.7, 28, 1.4),
    Calibre(50, 70, 38, 2.3, 60, 1.7),
    Calibre(75, 110, 60, 2.8, 115, 1.9),
    Calibre(100, 145, 90, 3.2, 170, 2.1),
    Calibre(125, 175, 115, 3.5, 220, 2.25),
    Calibre(150, 200, 145, 3.9, 270, 2.4),
    Calibre(200, 250, 185, 4.2, 390, 2.9),
    Calibre(300, 330, 255, 5.2, 620, 3.5),
    Calibre(600, 500, 480, 7.0, 1000, 4.5),
)


def calibre_of(millimetres: float) -> Calibre:
    after = min(max(bisect(CALIBRES, millimetres, key=lambda row: row.millimetres), 1), len(CALIBRES) - 1)
    low, high = CALIBRES[after - 1], CALIBRES[after]
    share = (millimetres - low.millimetres) / (high.millimetres - low.millimetres)
    return Calibre(*(one + (other - one) * share for one, other in zip(low, high, strict=True)))

"""The shells of a show whose user chose none, by the part that they play. {a} and {b} are a phrase's colours."""

from enum import Enum, auto


class Role(Enum):
    QUIET = auto()
    MIDDLE = auto()
    LOUD = auto()
    ACCENT = auto()
    GROUND = auto()
    CROWN = auto()  # the top of the finale
    LAST = auto()


COLORS = (
    ("Red", "White"), ("Blue", "White"), ("Green", "Purple"), ("Purple", "Orange"),
    ("Red", "Blue"), ("Aqua", "Pink"), ("Orange", "Blue"), ("Magenta", "Lemon"),
)  # fmt: skip
SHELLS = {
    Role.QUIET: (
        '2.5" {a} Peony', '2.5" {a} Dahlia', '2.5" Gold Chrysanthemum w/ {a} Tips', '2.5" {a} to {b} Peony',
        '2.5" Gold Willow', '2.5" {a} Strobe',
    ),
    Role.MIDDLE: (
        '3" {a} to {b} Peony', '3" {a} Ring', '3" {a} Crossette', '3" Silver Chrysanthemum w/ {a} Pistil',
        '3" Gold Palm w/ Gold Tail', '3" Gold Spider w/ {a} Pistil',
    ),
    Role.LOUD: (
        '4" {a} Peony w/ {b} Pistil', '4" Gold Chrysanthemum w/ {a} Tips', '4" {a} to Crackle Peony',
        '4" {a} Dahlia w/ White Strobe Pistil', '4" {a} to {b} Chrysanthemum',
    ),
    Role.ACCENT: (
        '6" Gold Brocade w/ {a} Pistil', '6" {a} to {b} Peony w/ White Pistil',
        '6" Silver Chrysanthemum w/ {a} Pistil', '6" {a} Shell of Shells',
    ),
    Role.GROUND: ("50mm {a} Mine", "50mm Gold Comet", "50mm {a} Comet w/ Silver Tail"),
    Role.CROWN: ('5" Gold Chrysanthemum w/ {a} Pistil', '5" {a} Peony w/ {b} Pistil', '5" Gold Brocade'),
    Role.LAST: ('6" Gold Brocade w/ White Strobe Pistil',),
}  # fmt: skip
BRIEF = '3" {a} Peony'  # for when the sky must soon be clear
# How large the user's own shells are in each part.
SIZES = {Role.QUIET: 0.6, Role.MIDDLE: 0.8, Role.LOUD: 1.0, Role.ACCENT: 1.55, Role.CROWN: 1.25, Role.LAST: 1.55}


def colored(shell: str, theme: int) -> str:
    a, b = COLORS[theme % len(COLORS)]
    return shell.format(a=a, b=b)


def assortment() -> list[str]:
    """For a show that fires one at a time."""
    rows = zip(SHELLS[Role.LOUD], SHELLS[Role.MIDDLE], SHELLS[Role.LOUD][::-1], strict=False)
    return [colored(shell, number) for number, shell in enumerate(shell for row in rows for shell in row)]

"""The trade's words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from halo_addon.core.errors import HaloError
from halo_addon.effects.pyro.design import described
from halo_addon.effects.pyro.vocabulary import FLAMES, WORDS

NAMES = {flame: name for name, flame in FLAMES.items()}


def colors(layer):
    return " & ".join(" to ".join(NAMES[flame] for flame in each) for each in layer.colors)


@pytest.mark.parametrize(
    ("plain", "others"),
    [
        (
            '4" Gold Brocade w/ Blue Pistil',
            ["4in gold brocade with blue pistil", "100MM GLD BROC W/BLU PIST", "4” Golden Brocade w Blue Core",
             "4″ Gold Brocade, Blue Pistil", "Gold Brocade Blue Pistil (4 inch shell)", "10cm\tBrocade  w/ Blue\n"],
        ),
        ("75mm red to green peony", ["3'' Red-to-Green", "Red > Green", "Red Peony to Green", "peony red->green"]),
        ("25 Shot Fan Silver Comet", ["25-shot fanned slv comets", "Silver Comet Fan Cake 25sh", "25's Fan Ti Comet"]),
        ('2.5" Chrysanthemum', ['2,5" Chrys.', '2½" Chrys', '2 1/2" Gold Mum', '2-1/2 in. chrysanthemums']),
        ("Silver Salute", ["Ti Salute", "titanium report"]),
        ("Red & Blue Peony", ["Red/Blue Peony", "red, blue peony", "Red and Blue Peonies", "RED+BLUE"]),
        ("12 Shot W Red Comet", ["Red Comet 12 Shot W-Shape", "12 shots red comet w cake"]),
        ("Gold Willow w/ Red Tips", ["Gold Willow Red Tip", "willow with red tips"]),
        ("Red Strobe Peony", ["Red Peony w/ Strobe", "Red Peony Strobing"]),
    ],
)  # fmt: skip
def test_other_ways_to_say_it(plain, others):
    assert [text for text in others if described(text) != described(plain)] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Gold Brocade w/ Blue Pistil", ["gold", "blue"]),
        ("Red & Blue to Silver Peony", ["red to silver & blue to silver"]),
        ("Red to Green & Blue to White", ["red to green & blue to white"]),
        ("Brocade to Red & Green", ["gold to red & gold to green"]),
        ("Color Changing Peony", ["red to green"]),
        ("Lemon Dahlia w/ White Glitter", ["lemon"]),
        ("Blue & Red Saturn", ["red", "blue"]),
        ("Palm w/ Green Mine & Silver Tail", ["gold", "green"]),
    ],
)
def test_colours_go_to_their_own_parts(text, expected):
    assert [colors(layer) for layer in described(text).layers] == expected


@pytest.mark.parametrize(
    ("inches", "heights", "widths", "climb"),
    [
        (3, (90, 130), (45, 70), 2.8),
        (4, (120, 170), (55, 130), 3.2),
        (5, (150, 200), (70, 170), 3.5),
        (6, (180, 220), (85, 180), 3.9),
        (8, (240, 260), (110, 240), 4.2),
    ],
)
def test_a_calibre_has_the_makers_figures(inches, heights, widths, climb):
    design = described(f'{inches}" Peony')
    assert heights[0] <= design.height <= heights[1] and widths[0] <= design.width <= widths[1]
    assert design.climb == pytest.approx(climb)


def test_a_height_a_duration_and_shots():
    design = described("Red Peony 100m 4s")
    assert (design.height, design.layers[0].burn) == (100, 4)
    cake = described("25 Shot Fan Silver Comet 8s")
    assert [time for time, _ in cake.shots] == [row * 2 for row in range(5) for _ in range(5)]
    assert sum(tilt for _, tilt in cake.shots) == pytest.approx(0) and cake.from_the_ground and not cake.climb


def test_a_palette_replaces_the_colours_that_burn_clean():
    design = described("Gold Brocade w/ Blue to Red Pistil", "Green, pink")
    assert [colors(layer) for layer in design.layers] == ["gold", "green to pink"]
    assert described("Peony", "#00F").layers[0].colors[0][0].color == (0, 0, 1)
    with pytest.raises(HaloError, match=r"Unknown colour 'gren'\. Did you mean 'green'"):
        described("Peony", "gren")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('4" Gold Brocde', "Unknown word 'brocde'. Did you mean 'brocade'?"),
        ("Red Peony w/ Blue Pistol", "Did you mean 'pistil'?"),
        ("", "names no firework"),
        ('4"', "names no firework"),
        ("4 Red Peony", "needs a unit"),
        ('400" Peony', "from 10 to 600 mm"),
        ("2.5 Shot Comet", "a whole number"),
        ('3" 4" Peony', "gives the calibre twice"),
        ('500 Shot 12" Peony', "too many stars"),
        ("9 Shot Gerb", "cannot be a cake"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(HaloError) as raised:
        described(text)
    assert message in str(raised.value)


@given(st.lists(st.sampled_from([*WORDS, '3"', "9 shot", "2s", "40m"]) | st.text(max_size=3), max_size=7))
def test_any_words_give_a_firework_or_one_line(words):
    try:
        design = described(" ".join(words))
    except HaloError as error:
        assert "\n" not in str(error)
    else:
        assert design.duration > 0 and design.size > 0

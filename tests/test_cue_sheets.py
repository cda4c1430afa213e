"""Cue sheets, as spreadsheets save them and as they read them."""

import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import census, points

from halo_addon import api
from halo_addon.blender.shows import placing
from halo_addon.effects.directing import cells, sheet
from halo_addon.effects.directing.cues import Cue

CUES = [Cue(37, '4" Red Peony', -40.5, -10), Cue(1501, "text: Année, 2027", 1250, 0)]
CLEAN = 'time,effect,position,angle\n1.5,"4"" Red Peony",-40.5,-10\n62.5,"text: Année, 2027",1250,\n'
GERMAN = 'Zeit;Effekt;Position;Winkel\r\n1,5;"4"" Red Peony";-40,5;-10\r\n62,5;text: Année, 2027;1.250;0\r\n;;;\r\n'
SAVED = {
    "clean": CLEAN.encode(),
    "excel": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "mac": CLEAN.replace("\n", "\r").encode(),
    "german": GERMAN.encode(),
    "tabs": GERMAN.replace(";", "\t").encode(),
    "titles": f"sep=,\nNew Year 2027,,,\nClient,ACME\n\n{CLEAN}".encode(),
    "no header": CLEAN.split("\n", 1)[1].encode(),
    "typed": 'Effect, Notes, Angle (°), Time, X\n4" Red Peony, 3, −10°, 0:01.5, -40.5 m\n'
    '"text: Année, 2027",, 0, 00:01:02:12, "1,250"'.encode(),
    "other units": 'time (ms);effect;position [cm];angle\n1500;4" Red Peony;-4050;-10\n'
    "62 500;text: Année, 2027;125000".encode(),
    "row of units": CLEAN.replace("angle\n", "angle\ns,-,(m),°\n").encode(),
    "frames": 'frame,effect,position,angle\n37,4" Red Peony,-40.5,-10\n1501,"text: Année, 2027",1.25E+03'.encode(),
}


def read(folder, content, encoding=""):
    (folder / "a.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return sheet.read(folder / "a.csv", 1, 24, str, encoding)


@pytest.mark.parametrize("way", SAVED)
def test_a_sheet_reads_the_same_however_it_is_saved(tmp_path, way):
    assert read(tmp_path, SAVED[way]) == CUES


def test_a_sheet_that_is_not_utf_8_needs_its_encoding_only_for_effects(tmp_path):
    assert read(tmp_path, GERMAN.encode("cp1252"), "cp1252") == CUES
    with pytest.raises(api.HaloError, match=r"line 3: .* is not UTF-8"):
        read(tmp_path, GERMAN.encode("cp1252"))
    assert read(tmp_path, "time,effect,angle,notes\n1,Red,5°,schön".encode("cp1252")) == [Cue(25, "Red", 0, 5)]


def test_utf_16_is_read_when_it_is_named_and_otherwise_refused(tmp_path):
    assert read(tmp_path, GERMAN.encode("utf-16"), "utf-16") == CUES
    for content in (GERMAN.encode("utf-16"), b"PK\3\4\x14\0"):
        with pytest.raises(api.HaloError, match="a workbook, or UTF-16 text"):
            read(tmp_path, content)
    for encoding in ("klingon", "idna"):
        with pytest.raises(api.HaloError, match="Unknown encoding"):
            read(tmp_path, CLEAN, encoding)


@given(st.floats(-99_999, 99_999), st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]), st.sampled_from([1, 2, 4]))
def test_numbers_read_in_any_locale(value, marks, places):
    text = f"{value:,.{places}f}".translate(str.maketrans(",.", marks))
    assert cells.number(text, cells.decimal_mark([text], ";"), {"": 1}) == round(value, places)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,Red\n\n2,Red Peonny", "line 4: Unknown word 'peonny'. Did you mean 'peony'"),
        ("1,Red\nsoon,Red", "line 3: 'soon' is not a time"),
        ("1,", "line 2: It has no effect"),
        (",Red", "line 2: It has no time"),
        ("1,Red,left", "line 2: The position 'left' is not a number"),
        ("1,Red,1.2.3", "line 2: The position '1.2.3' is not a number"),
        ("1,Red,0,200", "line 2: 'angle' must be a number from -180 to 180"),
        ('"1,250",Red', "line 2: '1,250' can be read in two ways"),
        ("1,5,Red,0,0", "line 2: It has more cells than there are columns"),
        ("23:59:50,Red", "line 2: The time '23:59:50' is past Blender's last frame"),
        ("1,Red\n2,missing.png", r"line 3: .*missing\.png: No such file"),
        ("1,Red\n2,broken.png", r"line 3: .*broken\.png: It is not a picture"),
        pytest.param(f"1,{'long' * 99}.png", r"line 2: .*long\.png: ", id="long name"),
        ('1,"text: open\n2,Red', "quotation mark .* line 2"),
        ("1,halo/drift", "line 2: A show is made of fireworks"),
        ("", "It has 0 cues"),
        pytest.param("1,Red\n" * 5001, "It has 5,001 cues", id="long"),
        pytest.param(" " * 5_000_000, "at most 5,000,000 bytes", id="large"),
    ],
)
def test_a_bad_row_gets_its_line_and_cause(scene, tmp_path, rows, message):
    (tmp_path / "a.csv").write_text(f"time,effect,position,angle\n{rows}")
    (tmp_path / "broken.png").write_text("no picture at all, this")
    before = census()
    with pytest.raises(api.HaloError, match=rf"a\.csv.*{message}"):
        api.show(tmp_path / "a.csv")
    assert census() == before


def test_a_misspelt_column_is_named(tmp_path):
    with pytest.raises(api.HaloError, match=r"line 1: Unknown column 'postion'\. Did you mean 'position'"):
        read(tmp_path, "time,effect,postion\n1,Red,5")


def test_a_sheet_is_at_true_scale_and_aims_its_mortars(scene, tmp_path):
    (tmp_path / "a.csv").write_text('time,effect,position,angle\n4,4" Red Peony 100m,-50,30')
    (shell,) = api.show(tmp_path / "a.csv", smoke=0, wind=0)
    sparks = points(shell, 97 + 12) @ np.array(shell.matrix_world)[:3, :3].T + shell.matrix_world.translation
    assert np.median(sparks, axis=0) == pytest.approx((0, 0, 87), abs=9)


def test_a_saved_sheet_makes_the_same_show_and_keeps_text_as_text(scene, tmp_path, run):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "=1+1.png")
    effects = ["firework/palm", "50mm Gold Comet", '3" Red Peony']
    shells = api.show(effects, seconds=9, countdown=60, countdown_from=1, word="=2+2", logo="=1+1.png", width=100)
    api.change(shells[0].parent, size=250)
    api.settings(shells[-2]).burst_frame += 1
    api.save_cues(shells, "a.csv")
    with pytest.raises(api.HaloError, match="exists"):
        api.save_cues(shells[0].parent, "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        written = {row["effect"] for row in csv.DictReader(file)}
    assert written == {*effects, "count: 1", "text: =2+2", "'=1+1.png"}
    first = sorted(placing.cue_of(shell, 2.5) for shell in shells)
    for one, other in zip(first, sorted(map(placing.cue_of, api.show("a.csv"))), strict=True):
        assert one[:2] == other[:2] and one[2:] == pytest.approx(other[2:], abs=0.2)
    assert run("show", "a.csv", "-o", "b.csv")[0] == 0
    assert len((tmp_path / "b.csv").read_text().splitlines()) == 1 + len(shells)


def test_a_saved_sheet_names_a_preset_until_its_picture_or_words_are_changed(scene, tmp_path):
    shells = api.show(["firework/pixel-art", "firework/word"], shells=4, columns=8)
    api.change(shells[3], text="Hi")
    api.save_cues(shells, tmp_path / "a.csv")
    effects = [cue.effect for cue in sheet.read(tmp_path / "a.csv", 1, 24, str)]
    assert effects == ["firework/pixel-art", "firework/word", "firework/pixel-art", "text: Hi"]

"""Runs every example in the manual."""

import re
import runpy
import shlex
import shutil

import bpy
import pytest
from PIL import Image
from support import ROOT, drum_track, save, studio, write_sound

from halo_addon import api
from halo_addon.blender import runtime
from halo_addon.command import cli
from scripts import reference

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
QUICK = {
    "render": "--size 32x18 --samples 1 --frames 30-31",
    "show": "--size 32x18 --samples 1 --frames 30-31",
    "bake": "--frames 1-2",
    "export": "--frames 1-2",
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def desk(scene, tmp_path, monkeypatch):
    """The files that the examples speak of."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logos").mkdir()
    for name in ("logo.png", "logos/a.png"):
        Image.new("RGB", (8, 8), "orange").save(name)
    shutil.copy(ROOT / "presets" / "form" / "logo.svg", tmp_path)
    write_sound(tmp_path / "music.wav", drum_track(100, 5)[0])
    scene.frame_end = 30
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_python_examples_run(desk, page):
    script = desk / "example.py"
    script.write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    runpy.run_path(str(script))
    assert runtime.lives() and not runtime.errors(bpy.context.scene)


COMMANDS = [
    line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("halo ")
]


@pytest.mark.parametrize("line", [line for line in COMMANDS if not line.startswith("halo demo")])  # see test_packaging
def test_the_commands_run(desk, line):
    api.add("halo/gather", count=50)
    studio(20)
    save(desk / "shot.blend")
    arguments = shlex.split(line)[1:]
    assert cli.run([*arguments, *QUICK.get(arguments[0], "").split()]) == 0


def test_the_example_presets_load(desk):
    for block in (block for page in PAGES for block in blocks(page, "json")):
        (desk / "a.json").write_text(block, encoding="utf-8")
        assert api.add("a.json")


def test_generated_pages_are_current_and_links_lead_somewhere():
    assert all(path.read_text(encoding="utf-8") == text for path, text in reference.pages().items())
    for page in PAGES:
        for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), (page.name, link)


def test_the_pictures_stay_small():
    pictures = (
        path
        for folder in ("docs", "presets", "tests")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".png", ".jpg", ".webp")
    )
    assert sum(path.stat().st_size for path in pictures) < 5_000_000

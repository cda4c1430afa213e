"""The zip and the wheel."""

import os
import subprocess
import sys
import zipfile

import pytest
from support import ROOT, python

from halo_addon.effects import presets

PRESET_FILES = {f"presets/{name}.json" for name in presets.catalogue()}


def test_enabling_the_add_on_loads_no_maths():
    script = "import sys, bpy, halo_addon; halo_addon.register(); sys.exit('halo_addon.kernels' in sys.modules)"
    assert python("-c", script).returncode == 0


def test_the_zip_is_valid_and_holds_only_the_extension(tmp_path):
    assert python("-m", "py_compile", ROOT / "halo_addon" / "api.py").returncode == 0  # as any use of it would
    assert python(ROOT / "scripts" / "build_zip.py", tmp_path).returncode == 0
    names = {name for name in zipfile.ZipFile(next(tmp_path.glob("*.zip"))).namelist() if not name.endswith("/")}
    assert {name.split("/")[0] for name in names} == {
        "__init__.py",
        "blender_manifest.toml",
        "LICENSE",
        "halo_addon",
        "presets",
        "wheels",
    }
    assert names >= PRESET_FILES and not [name for name in names if "__pycache__" in name]


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_command_works_outside_the_checkout(tmp_path, origin):
    def pip(*arguments):
        subprocess.run([sys.executable, "-m", "pip", *map(str, arguments), "-q", "--no-deps"], check=True)

    if origin == "wheel":
        pip("wheel", ROOT, "-w", tmp_path)
    elif not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    site = tmp_path / "site"
    pip("install", next(tmp_path.glob("*.whl")) if origin == "wheel" else f"git+{ROOT.as_uri()}", "--target", site)
    assert {
        path.relative_to(site / "halo_addon").as_posix() for path in site.glob("halo_addon/presets/*/*.json")
    } == PRESET_FILES
    arguments = (
        ["demo", "--size", "32x18", "--samples", "1", "--step", "24"]
        if origin == "wheel"
        else ["render", "halo/drift", "-o", "a.png", "--size", "32x18"]
    )
    environment = os.environ | {"PYTHONPATH": str(site)}
    subprocess.run([sys.executable, site / "bin" / "halo", *arguments], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / ("halo-demo/reel.mp4" if origin == "wheel" else "a.png")).stat().st_size > 200

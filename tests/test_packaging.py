"""The zips and the wheel."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.tags import Tag, cpython_tags, mac_platforms
from packaging.utils import parse_wheel_filename
from support import ROOT, python

from halo_addon.effects import presets

PRESET_FILES = {f"presets/{name}.json" for name in presets.catalogue()}
MANIFEST = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
# The wheels that run on the oldest system that Blender 4.3 runs on.
PLATFORMS = {
    "linux-x64": [f"manylinux_2_{glibc}_x86_64" for glibc in range(17, 29)],
    "windows-x64": ["win_amd64"],
    "macos-arm64": list(mac_platforms((11, 0), "arm64")),
    "macos-x64": list(mac_platforms((11, 0), "x86_64")),
}


def test_enabling_the_add_on_loads_no_maths_and_no_reader():
    heavy = {"halo_addon.kernels", "PIL", "resvg_py", "uharfbuzz", "fontTools", "bidi"}
    script = f"import sys, bpy, halo_addon; halo_addon.register(); sys.exit(len({heavy} & set(sys.modules)))"
    assert python("-c", script).returncode == 0


@pytest.mark.parametrize("minor", [11, 13])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_each_platform_and_python_has_one_wheel_of_each_library(platform, minor):
    assert set(MANIFEST["platforms"]) == set(PLATFORMS)
    supported = {*cpython_tags((3, minor), [f"cp3{minor}"], PLATFORMS[platform]), Tag("py3", "none", "any")}
    wheels = [parse_wheel_filename(Path(path).name) for path in MANIFEST["wheels"]]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needed = {each.name: each.specifier for each in map(Requirement, project["dependencies"]) if each.name != "bpy"}
    fitting = [(name, version) for name, version, _, tags in wheels if tags & supported]
    assert sorted(name for name, _ in fitting) == sorted(needed)
    assert all(version in needed[name] for name, version in fitting)


def test_a_zip_for_each_platform_holds_only_the_extension_and_its_own_wheels(tmp_path):
    """From a copy whose wheels are empty. CI builds and installs the real ones."""
    shutil.copytree(ROOT, copy := tmp_path / "copy", ignore=shutil.ignore_patterns(".*", "wheels", "tests", "dist"))
    (copy / "wheels").mkdir()
    for wheel in MANIFEST["wheels"]:
        (copy / wheel).touch()
    assert python("-m", "py_compile", copy / "halo_addon" / "api.py").returncode == 0  # as any use of it would
    assert python(copy / "scripts" / "build_zip.py", tmp_path).returncode == 0
    for platform, word in zip(PLATFORMS, ("linux", "win_amd64", "arm64", "macosx_.*x86_64"), strict=True):
        (archive,) = tmp_path.glob(f"*-{platform.replace('-', '_')}.zip")
        names = {name for name in zipfile.ZipFile(archive).namelist() if not name.endswith("/")}
        tops = {"__init__.py", "blender_manifest.toml", "LICENSE", "halo_addon", "presets", "wheels"}
        assert {name.split("/")[0] for name in names} == tops
        assert names >= PRESET_FILES and not [name for name in names if "__pycache__" in name]
        own = f"{word}|none-any" + "|universal2" * platform.startswith("macos")
        expected = {path.removeprefix("./") for path in MANIFEST["wheels"] if re.search(own, path)}
        assert {name for name in names if name.startswith("wheels/")} == expected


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

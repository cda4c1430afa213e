"""Builds and validates a zip for each platform, with Blender's own builder: python scripts/build_zip.py [FOLDER]"""

import subprocess
import sys
import tomllib
from pathlib import Path

import bpy

ROOT = Path(__file__).resolve().parents[1]


def download(wheels: list[Path]) -> None:
    """Those that are missing. A wheel's name says what to ask pip for."""
    requests: dict[tuple[str, str], list[str]] = {}
    for wheel in (wheel for wheel in wheels if not wheel.exists()):
        name, version, python, abi, platforms = wheel.stem.split("-")
        minor = python.removeprefix("cp3") if abi == python else "11"
        requests.setdefault((f"3.{minor}", platforms.split(".")[0]), []).append(f"{name}=={version}")
    for (python, platform), names in requests.items():
        target = ("--python-version", python, "--platform", platform, "--only-binary", ":all:")
        command = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", ROOT / "wheels", *target, *names]
        subprocess.run(command, check=True)


def build(folder: Path) -> list[Path]:
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
    folder.mkdir(parents=True, exist_ok=True)
    download([ROOT / path for path in manifest["wheels"]])
    # What `blender --command extension` runs. The bpy module ships it, so no Blender program is needed.
    tool = Path(bpy.utils.resource_path("LOCAL"), "scripts", "addons_core", "bl_pkg", "cli", "blender_ext.py")
    options = ("--split-platforms", "--source-dir", ROOT, "--output-dir", folder)
    subprocess.run([sys.executable, tool, "build", *options], check=True)
    stem = f"{manifest['id']}-{manifest['version']}"
    archives = [folder / f"{stem}-{platform.replace('-', '_')}.zip" for platform in manifest["platforms"]]
    for archive in archives:
        subprocess.run([sys.executable, tool, "validate", archive], check=True)
    return archives


if __name__ == "__main__":
    print(*build(Path(sys.argv[1]).absolute() if len(sys.argv) > 1 else ROOT / "dist"), sep="\n")

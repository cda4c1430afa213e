"""Builds the extension with Blender's own builder, and validates it: python scripts/build_zip.py [FOLDER]"""

import subprocess
import sys
import tomllib
from pathlib import Path

import bpy

ROOT = Path(__file__).resolve().parents[1]


def build(folder: Path) -> Path:
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
    archive = folder.absolute() / f"{manifest['id']}-{manifest['version']}.zip"
    archive.parent.mkdir(parents=True, exist_ok=True)
    for wheel in (ROOT / path for path in manifest["wheels"]):
        if not wheel.exists():
            name, version = wheel.name.split("-")[:2]
            subprocess.run(
                [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", wheel.parent, f"{name}=={version}"],
                check=True,
            )
    # What `blender --command extension` runs. The bpy module ships it, so no Blender program is needed.
    tool = Path(bpy.utils.resource_path("LOCAL"), "scripts", "addons_core", "bl_pkg", "cli", "blender_ext.py")
    for arguments in (("build", "--source-dir", ROOT, "--output-filepath", archive), ("validate", archive)):
        subprocess.run([sys.executable, tool, *arguments], check=True)
    return archive


if __name__ == "__main__":
    print(build(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "dist"))

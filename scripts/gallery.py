"""Renders the presets' thumbnails, the tests' references and the README's moving picture.

python -m scripts.gallery [PRESET|reel ...]
"""

import sys
import tempfile
from pathlib import Path

from bpy.types import Scene
from PIL import Image

import halo_addon
from halo_addon.blender.authoring import library
from halo_addon.command import engines, render, shot
from halo_addon.command.terminal import hushed

ROOT = Path(__file__).resolve().parents[1]
REFERENCE_SIZE, REFERENCE_SAMPLES = (96, 54), 16
REEL = (  # a preset, its first frame, and the step to the next
    ("form/logo-reveal", 28, 8),
    ("halo/galaxy", 1, 3),
    ("emitter/magic-trail", 40, 2),
    ("sea/neon", 1, 3),
    ("ripple/shield", 24, 1),
    ("firework/described", 80, 3),
)
REEL_FRAMES = 18  # of each


def _rendered(scene: Scene, frames: range | None = None) -> list[Image.Image]:
    with tempfile.TemporaryDirectory() as folder:
        return [Image.open(path).convert("RGB") for path in render.render(scene, Path(folder, "a.png"), frames)]


def pictures(name: str, size: tuple[int, int], frames: range | None = None) -> list[Image.Image]:
    """Scaled down from twice the size, for smoother detail."""
    with hushed():
        scene = shot.from_preset(library.load(name), {}, (2 * size[0], 2 * size[1]))
        engines.choose(scene, "halo", None)
        return [picture.resize(size, Image.Resampling.LANCZOS) for picture in _rendered(scene, frames)]


def reference(name: str) -> Image.Image:
    """In Cycles, and without glow, which differs from one Blender to the next."""
    with hushed():
        scene = shot.from_preset(library.load(name), {}, REFERENCE_SIZE)
        scene.render.use_compositing = False
        engines.choose(scene, "cycles", REFERENCE_SAMPLES)
        return _rendered(scene)[0]


def reference_path(name: str) -> Path:
    return ROOT / "tests" / "references" / f"{name.replace('/', '-')}.png"


def main() -> None:
    halo_addon.register()
    for name, path in library.catalogue().items():
        if name in (sys.argv[1:] or [name]):
            pictures(name, (384, 240))[0].save(path.with_suffix(".jpg"), quality=88)
            reference(name).save(reference_path(name), optimize=True)
    if "reel" in (sys.argv[1:] or ["reel"]):
        reel = [
            frame
            for name, first, step in REEL
            for frame in pictures(name, (640, 300), range(first, first + step * REEL_FRAMES, step))
        ]
        reel[0].save(
            ROOT / "docs" / "pictures" / "reel.webp",
            save_all=True,
            append_images=reel[1:],
            duration=70,
            loop=0,
            quality=62,
        )


if __name__ == "__main__":
    main()

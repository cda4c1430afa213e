"""Renders the presets' thumbnails, the tests' references and the README's moving picture.

python -m scripts.gallery [PRESET|reel ...]
"""

import sys
import tempfile
from pathlib import Path

from PIL import Image

import halo_addon
from halo_addon.blender.authoring import library
from halo_addon.command import engines, render, shot
from halo_addon.command.terminal import hushed

ROOT = Path(__file__).resolve().parents[1]
REFERENCE_SIZE, REFERENCE_SAMPLES = (96, 54), 16
REEL = (
    ("halo/aurora", 1, 3),
    ("firework/word", 22, 2),
    ("sea/neon", 1, 3),
    ("ripple/shield", 24, 1),
    ("firework/chrysanthemum", 25, 2),
)
REEL_FRAMES = 18  # of each


def pictures(
    name: str, size: tuple[int, int], samples: int, frames: range | None = None, glow: bool = True
) -> list[Image.Image]:
    with hushed(), tempfile.TemporaryDirectory() as folder:
        scene = shot.from_preset(library.load(name), {}, size)
        scene.render.use_compositing = glow
        engines.choose(scene, "cycles", samples)
        return [Image.open(path).convert("RGB") for path in render.render(scene, Path(folder, "a.png"), frames)]


def reference(name: str) -> Image.Image:
    """Without glow, which differs from one Blender to the next."""
    return pictures(name, REFERENCE_SIZE, REFERENCE_SAMPLES, glow=False)[0]


def reference_path(name: str) -> Path:
    return ROOT / "tests" / "references" / f"{name.replace('/', '-')}.png"


def main() -> None:
    halo_addon.register()
    for name, path in library.catalogue().items():
        if name in (sys.argv[1:] or [name]):
            pictures(name, (512, 320), 12)[0].resize((384, 240), Image.Resampling.LANCZOS).save(
                path.with_suffix(".jpg"), quality=88
            )
            reference(name).save(reference_path(name), optimize=True)
    if "reel" in (sys.argv[1:] or ["reel"]):
        reel = [
            frame
            for name, first, step in REEL
            for frame in pictures(name, (640, 300), 6, range(first, first + step * REEL_FRAMES, step))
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

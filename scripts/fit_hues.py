"""Measures how AgX and Filmic bend hues, and writes looks/hue_tables.py.

python -m scripts.fit_hues
"""

import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from halo_addon.looks.view import KNOTS

HEADER = '''"""Written by scripts/fit_hues.py.

A row for every 12° of hue: its turn at each of `view.KNOTS`, in turns plus a half, and its greatest saturation.
"""
'''
# Each table's view transform, and the levels of a pixel's strongest channel that it is to suit.
USES = {
    "AgX": ("AgX", np.geomspace(0.25, 12, 16)),
    "Filmic": ("Filmic", np.geomspace(0.38, 1.55, 4)),
    "Hot Filmic": ("Filmic", np.geomspace(1.2, 17, 8)),
}
TOLERANCE = 4.3  # degrees; a hue that strays further gets paler light, which strays less
SATURATIONS = np.linspace(1, 0.7, 31)
TRIED = np.arange(0, 360, 0.25)


def shown_hues(use: str, saturation: float) -> Any:
    """The hue on the screen, for each level and each hue that is tried."""
    view, levels = USES[use]
    sectors = (np.array([5, 3, 1]) + TRIED[:, None] / 60) % 6
    light = levels[:, None, None] * (1 - saturation * np.minimum(sectors, 4 - sectors).clip(0, 1))
    scene: Any = bpy.context.scene
    scene.view_settings.view_transform, scene.render.image_settings.color_depth = view, "16"
    image: Any = bpy.data.images.new("Light", len(TRIED), len(light), float_buffer=True)
    image.pixels = np.dstack([light, np.ones(light.shape[:2])]).ravel()
    with tempfile.TemporaryDirectory() as folder:
        image.save_render(f"{folder}/shown.png", scene=scene)
        shown: Any = bpy.data.images.load(f"{folder}/shown.png")
        shown.colorspace_settings.name = "Non-Color"
        colors = np.array(shown.pixels[:]).reshape(len(light), -1, 4)[..., :3]
    strongest = colors.argmax(axis=-1)[..., None]
    lean = np.take_along_axis(np.roll(colors, -1, -1) - np.roll(colors, 1, -1), strongest, -1)[..., 0]
    return 120 * strongest[..., 0] + 60 * lean / np.ptp(colors, axis=-1)


def best(shown: Any, hue: float) -> tuple[float, float]:
    """The turn that keeps a hue closest, and how far it then strays."""
    errors = np.abs((shown - hue + 180) % 360 - 180).max(axis=0)
    return float(TRIED[errors.argmin()] - hue + 180) % 360 / 360, float(errors.min())


def table(use: str) -> list[tuple[float, ...]]:
    shown = {saturation: shown_hues(use, saturation) for saturation in SATURATIONS.tolist()}
    rows = []
    for hue in range(0, 361, 12):
        purest = next(saturation for saturation, hues in shown.items() if best(hues, hue)[1] < TOLERANCE)
        turns = (best(shown_hues(use, purest * knot), hue)[0] for knot in KNOTS)
        rows.append(tuple(round(number, 4) for number in (*turns, purest)))
    return rows


def main() -> None:
    lines = [HEADER, "TABLES = {"]
    for use in USES:
        lines += [f'    "{use}": (', *(f"        {row}," for row in table(use)), "    ),"]
    path = Path(__file__).resolve().parents[1] / "halo_addon" / "looks" / "hue_tables.py"
    path.write_text("\n".join([*lines, "}", ""]), encoding="utf-8")


if __name__ == "__main__":
    main()

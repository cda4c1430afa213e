"""Reading users' files: the time from a path or a model to a firework on screen."""

import tempfile
from pathlib import Path

import bpy
from PIL import Image, ImageDraw

from halo_addon import api
from halo_addon.blender.sources import meshes

from .timing import evaluate, fresh_scene, median, ms, once, report, sized_side


def _add(case: str, preset: str, **settings: object) -> None:
    report(case, ms(once(lambda: (api.add(preset, burst_frame=1, **settings), evaluate()))))


def _pictures(folder: Path) -> None:
    side = sized_side(4000)
    logo = Image.new("RGB", (side, side * 3 // 4), "#FAF0DC")
    ImageDraw.Draw(logo).ellipse((side // 4, side // 8, side * 3 // 4, side * 5 // 8), "red")
    logo.save(folder / "logo.jpg")
    rings = "".join(f'<circle cx="50" cy="50" r="{radius}"/>' for radius in range(5, 50, 5))
    (folder / "logo.svg").write_text(f'<svg viewBox="0 0 100 100" fill="none" stroke="red">{rings}</svg>', "utf-8")
    for case, settings in (
        (f"Add a JPEG logo of {logo.width * logo.height / 1e6:.2g} megapixels", {"picture": folder / "logo.jpg"}),
        ("Add an SVG", {"picture": folder / "logo.svg"}),
        ("Add Arabic text, the first time", {"text": "سنة جديدة سعيدة"}),
        ("Add Chinese text, the first time", {"text": "新年快乐"}),
    ):
        fresh_scene()
        _add(case, "firework/picture", **settings)


def _model() -> None:
    scene, side = fresh_scene(), sized_side(500)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side)
    model, depsgraph = scene.objects[0], evaluate()
    _add(f"Add a model of {2 * side**2:,} triangles", "firework/model", model=model)
    report("Follow its vertices, a frame", ms(median(lambda _: meshes.points(model, depsgraph), range(9))))


def run() -> None:
    fresh_scene()
    api.add("firework/picture")  # so that the first row does not also pay for loading the kernels
    with tempfile.TemporaryDirectory() as folder:
        _pictures(Path(folder))
    _model()

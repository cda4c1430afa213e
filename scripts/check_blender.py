"""Checks the installed extension on your own Blender. It saves no preference and keeps no file.

blender -b --python-exit-code 1 -P scripts/check_blender.py
"""

import sys
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any

import bpy
import numpy as np


def installed(module: str) -> Any:
    preferences: Any = bpy.context.preferences
    names = [addon.module for addon in preferences.addons if addon.module.endswith(".halo_fx")]
    if not names:
        sys.exit("Halo FX is not installed and enabled in this Blender.")
    return import_module(f"{names[0]}.halo_addon.{module}")


api, shot, library = installed("api"), installed("command.shot"), installed("blender.authoring.library")
addon = installed("addon")


def expect(holds: Any, claim: str) -> None:
    if not holds:
        raise AssertionError(claim)


def picture(folder: Path, frame: int) -> Any:
    scene: Any = bpy.context.scene
    scene.frame_set(frame)
    scene.render.filepath, scene.cycles.samples = str(folder / "check.png"), 2
    bpy.ops.render.render(write_still=True)
    image: Any = bpy.data.images.load(scene.render.filepath)
    pixels = np.array(image.pixels[:]).reshape(-1, 4)[:, :3]
    bpy.data.images.remove(image)
    return pixels


def check_preset(name: str, folder: Path) -> None:
    """It shows, it moves, and a frame is the same out of order in another language, reopened and baked."""
    frame = shot.from_preset(library.load(name), {}, (96, 54)).frame_current
    first = picture(folder, frame)
    expect(first.max() > 0.15, "it is visible")
    expect(np.abs(picture(folder, frame + 5) - first).max() > 0.01, "it moves")
    if "zh_HANS" in bpy.app.translations.locales:
        view: Any = bpy.context.preferences.view  # pyright: ignore
        language, view.language, view.use_translate_new_dataname = view.language, "zh_HANS", True
        try:
            shot.from_preset(library.load(name), {}, (96, 54))
        finally:
            view.language = language
        expect(np.abs(picture(folder, frame) - first).max() < 0.01, "it is the same under a translated interface")
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "check.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "check.blend"))
    expect(np.abs(picture(folder, frame) - first).max() < 0.01, "the frame is the same after reopening")
    check_bakes(folder, range(frame - 1, frame + 2))


def check_bakes(folder: Path, frames: range) -> None:
    """With the extension off, each frame of a packed bake and of one in a folder is the live frame."""
    live = [picture(folder, frame) for frame in frames]
    for kind, where in (("packed", None), ("folder", folder / "bakes")):
        bpy.ops.wm.open_mainfile(filepath=str(folder / "check.blend"))
        scene: Any = bpy.context.scene
        scene.frame_start, scene.frame_end = frames[0], frames[-1]
        (effect,) = (each.obj for each in installed("blender.runtime").lives())
        api.bake(effect, where)
        expect(api.is_baked(effect), f"a {kind} bake is current")
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "baked.blend"))
        bpy.ops.wm.read_homefile(use_empty=True)
        addon.unregister()
        try:
            bpy.ops.wm.open_mainfile(filepath=str(folder / "baked.blend"), use_scripts=False)
            for frame, expected in zip(frames, live, strict=True):
                difference = np.abs(picture(folder, frame) - expected).max()
                expect(difference < 0.01, f"a {kind} bake looks the same at frame {frame}")
        finally:
            bpy.ops.wm.read_homefile(use_empty=True)
            addon.register()


def main() -> None:
    failed = 0
    # One preset of each effect: the others differ only in their numbers.
    names = {library.load(name).effect.kind: name for name in api.presets()}.values()
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            try:
                with installed("command.terminal").hushed():
                    check_preset(name, Path(folder))
                print(f"ok      {name}")
            except Exception as error:
                failed += 1
                print(f"FAILED  {name}: {error}")
    print(f"{len(names) - failed} passed, {failed} failed")
    if failed:
        sys.exit(1)


main()

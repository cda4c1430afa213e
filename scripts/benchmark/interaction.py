"""The pointer, sliders, and the cost of the add-on where there is no effect."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

import halo_addon
from halo_addon import api
from halo_addon.blender import runtime
from halo_addon.blender.context import current_context
from halo_addon.blender.play import zones
from halo_addon.blender.play.session import Session
from halo_addon.core.settings import Integer, Number

from .halos import FRAMES, HALOS
from .timing import (
    MILLION,
    evaluate,
    fresh_scene,
    go_to,
    median,
    ms,
    once,
    playback,
    report,
    sized,
    sized_side,
    under,
    within,
)

DOWN = Vector((0, 0, -1))


def _pointer() -> None:
    """What the tool's operators call, and the depsgraph's update that follows."""
    scene, context, random = fresh_scene(), current_context(), np.random.default_rng(0)
    for number in range(sized(100)):
        api.add(HALOS[number % 3]).location = (*random.uniform(-90, 90, 2).tolist(), 10)
    side = sized_side(1000)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, size=200)
    ground, session = api.add("ripple/classic", target=context.object, reach=20), Session(scene)

    def visible(obj: bpy.types.Object) -> bool:
        return obj.visible_get()

    def move(origin: Vector) -> None:
        session.hover(zones.hovered(evaluate(), session.zones(evaluate()), origin, DOWN, visible))

    def click(origin: Vector, keep: bool) -> None:
        target, point, face = zones.first_surface(evaluate(), origin, DOWN, visible)
        session.hit(target, point, face, evaluate(), keep)
        evaluate()

    path = [Vector((x, 60 * np.sin(x / 9), 100)) for x in np.linspace(-90, 90, 2000).tolist()]
    zones.first_surface(evaluate(), path[0], DOWN, visible)  # Blender indexes a mesh on the first ray
    case = f"{sized(100)} effects and {side * side:,} faces"
    under(f"pointer: a move, {case}", median(move, path), 1)
    in_zone = [halo.location + Vector((0, 0, 90)) for halo in scene.objects if halo != ground]
    under(
        f"pointer: the first move after each frame, {case}",
        statistics.median(once(lambda at=at: move(at)) for at in path[::40] if not go_to(int(at.x))),
        1,
    )
    report(
        f"pointer: from one zone into another, and both halos redrawn, {case}",
        ms(median(lambda at: (move(at), evaluate()), in_zone)),
    )
    bpy.ops.mesh.primitive_uv_sphere_add(radius=5, location=(0, 0, 40))
    api.add("ripple/shield", target=context.object, rain=0)
    on_shield = [Vector((*random.uniform(-3, 3, 2).tolist(), 100)) for _ in range(20)]
    for name, origins in (("a shield", on_shield), ("those faces", path[::100])):
        for keep in (False, True):
            clicks = median(lambda at, keep=keep: click(at, keep), origins)
            under(f"pointer: a click on {name}, {'recording' if keep else 'trying out'}, {case}", clicks, 20)


def _sliders() -> None:
    for preset in HALOS:
        fresh_scene()
        halo = api.add(preset, count=sized(MILLION))
        frame, settings, slow = playback(FRAMES), api.settings(halo), {}
        for setting in runtime.live_of(halo).effect.plain:
            if isinstance(setting, Number) and setting.name != "count":
                was = getattr(settings, setting.name)
                step = 1 if isinstance(setting, Integer) else -0.01 if was >= setting.high else 0.01

                def drag(value: float, name: str = setting.name, settings: object = settings) -> None:
                    setattr(settings, name, value)
                    evaluate()

                slow[setting.name] = median(drag, [was + step * n for n in range(1, 6)]) / frame
                drag(was)
        over = ", ".join(f"`{name}` {ratio:.0f}×" for name, ratio in slow.items() if ratio >= 3)
        quick = [ratio for ratio in slow.values() if ratio < 3]
        report(
            f"{preset}, {sized(MILLION):,} points: sliders beside a frame",
            f"{len(quick)} of {len(slow)} under 3×",
            result=f"over: {over}",
            target="< 3×",
            met=not over,
        )


_ENABLE = """
import time, bpy
began = time.perf_counter()
import halo_addon
halo_addon.register()
print("ms", (time.perf_counter() - began) * 1000)
"""


def _idle() -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(
            Path(halo_addon.__file__).parent, Path(folder, "halo_addon"), ignore=shutil.ignore_patterns("*.pyc")
        )
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
        printed = [
            subprocess.check_output([sys.executable, "-c", _ENABLE], cwd=folder, env=environment, text=True)
            for _ in range(6)
        ]
    first, *later = (float(text.split("ms")[1].split()[0]) for text in printed)
    under("enabling the add-on", sorted(later)[2], 50)
    under("enabling it for the very first time, when Python compiles it", first, 50)
    scene = fresh_scene()
    for number in range(count := sized(10_000)):
        scene.collection.objects.link(obj := bpy.data.objects.new(str(number), None))
        if number % 100 == 0:
            obj.keyframe_insert("location", frame=1)
    rounds: dict[bool, list[float]] = {True: [], False: []}
    for running in (False, True) * 8:
        halo_addon.register() if running else halo_addon.unregister()
        rounds[running].append(median(go_to, range(200)))
    within(
        f"{count:,} objects, {count // 100} of them keyed, and no effect: beside no add-on",
        min(rounds[True]),
        min(rounds[False]),
        1.02,
    )


def run() -> None:
    _pointer()
    _sliders()
    _idle()

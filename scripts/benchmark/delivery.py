"""Baking and exporting, beside Blender writing the same data from Geometry Nodes; and the command."""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import bpy

from halo_addon import api
from halo_addon.blender.delivery import baked, baking
from halo_addon.command.terminal import hushed

from . import halo_peers
from .halos import inner_kernel
from .nodes import Peer
from .timing import ROUNDS, fresh_scene, ms, once, report, within

PRESET, FRAMES = "halo/gather", 48

_PEAK = """
import sys, bpy, halo_addon
from halo_addon import api
halo_addon.register()
bpy.context.scene.frame_end = {frames}
getattr(api, {verb!r})(api.add("halo/gather", count={count}), {path!r})
print("peak", next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1])
"""


def _twin(kernel: Any, values: Any, for_export: bool, as_vertices: bool) -> Any:
    """The stateless halo, with the velocities and colours that an export carries."""
    fresh_scene().frame_end = FRAMES
    obj = halo_peers.stateless(kernel, values, None)
    later = Peer(obj.data)
    for each in later.obj.modifiers[:]:
        obj.modifiers.new("Write", "NODES").node_group = each.node_group
    bpy.data.objects.remove(later.obj)
    later.obj, geometry, position = obj, later.geometry, later.node("GeometryNodeInputPosition")[0]
    if for_export:
        spin = later.stored(kernel.group_turn[kernel.group][:, None] * (0, 0, 0.1))
        color = later.node("ShaderNodeValToRGB", {0: later.vector("LENGTH", position) / 10})[0]
        stored = (
            ("velocity", "FLOAT_VECTOR", later.vector("CROSS_PRODUCT", spin, position)),
            ("color", "FLOAT_COLOR", color),
        )
        for name, kind, value in stored[:1] if as_vertices else stored:
            geometry = later.node(
                "GeometryNodeStoreNamedAttribute", {0: geometry, "Name": name, "Value": value}, data_type=kind
            )[0]
    geometry = later.node("GeometryNodeRemoveAttribute", {0: geometry, "Name": "stored"})[0]
    if as_vertices:
        later.finish(later.node("GeometryNodePointsToVertices", {0: geometry})[0])
        reader = Peer(bpy.data.meshes.new("Vertices"))
        return reader.finish(reader.node("GeometryNodeObjectInfo", {0: obj})["Geometry"])
    return later.finish(geometry if for_export else baked.bake_node(later, geometry))


def _ours(what: str, count: int, path: Path) -> tuple[float, Any]:
    fresh_scene().frame_end = FRAMES
    halo = api.add(PRESET, count=count)
    return once(lambda: (api.bake if what == "bake" else api.export)(halo, path)), halo


def _peer(what: str, halo: Any, path: Path) -> float:
    operators: Any = bpy.ops.wm
    twin = _twin(*inner_kernel(halo), what != "bake", what == ".abc")
    if what == "bake":
        baking._point(twin.modifiers[1], path, range(FRAMES + 2))
        return once(lambda: baking._call(bpy.ops.object.geometry_node_bake_single, twin, twin.modifiers[1]))
    if what == ".abc":
        return once(lambda: operators.alembic_export(filepath=str(path), start=1, end=FRAMES, as_background_job=False))
    return once(lambda: operators.usd_export(filepath=str(path), export_animation=True))


def _writing(count: int) -> None:
    def both(what: str) -> tuple[float, float]:
        with tempfile.TemporaryDirectory() as folder, hushed(), warnings.catch_warnings(action="ignore"):
            ours, halo = _ours(what, count, Path(folder, f"ours{what}"))
            return ours, _peer(what, halo, Path(folder, f"peer{what}"))

    names = {"bake": "bake to disk"} | {suffix: f"export {suffix}" for suffix in (".usdc", ".abc", ".usda")}
    for what, name in names.items():
        weight = count * (10 if what == ".usda" else 1)  # text is that much slower
        if weight <= 1_000_000:
            rounds = ROUNDS if weight < 1_000_000 else 2
            ours, peer = map(min, zip(*(both(what) for _ in range(rounds)), strict=True))
            within(f"{name}, {count:,} points, {FRAMES} frames", ours, peer, 1.5)


def _memory(folder: Path) -> None:
    for verb, suffix in (("bake", ""), ("export", ".usdc"), ("export", ".abc"), ("export", ".usda")):
        peaks, count = [], 50_000 if suffix == ".usda" else 500_000
        for frames in (40, 160):
            script = _PEAK.format(frames=frames, count=count, verb=verb, path=str(folder / f"{frames}{suffix}"))
            printed = subprocess.check_output([sys.executable, "-W", "ignore", "-c", script], text=True)
            peaks.append(int(printed.split("peak")[1].split()[0]) / 1024)
        case = f"{verb} {suffix or 'to disk'}, {count:,} points: peak memory at 160 frames beside 40"
        report(
            case,
            f"{peaks[1]:.0f} MB",
            f"{peaks[0]:.0f} MB",
            f"{peaks[1] / peaks[0]:.2f}×",
            "no growth",
            peaks[1] < 1.1 * peaks[0],
        )


def _command(folder: Path) -> None:
    for arguments in (("list",), ("render", "halo/gaussian", "-o", str(folder / "still.png"))):
        command = [sys.executable, "-m", "halo_addon.command.standalone", *arguments]
        report(
            f"`halo {' '.join(arguments[:2])}`, whole process",
            ms(once(lambda command=command: subprocess.run(command, check=True, capture_output=True))),
        )


def run() -> None:
    with tempfile.TemporaryDirectory() as name:
        for count in (10_000, 100_000, 1_000_000):
            _writing(count)
        if sys.platform == "linux":
            _memory(Path(name))
        _command(Path(name))

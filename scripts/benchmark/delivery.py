"""Baking and exporting, beside Blender writing the same data from Geometry Nodes; and the command."""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from halo_addon import api
from halo_addon.blender.context import current_context
from halo_addon.command.terminal import hushed

from . import halo_peers
from .halo_particles import Particles, watch
from .nodes import Peer
from .timing import MILLION, ROUNDS, evaluate, fresh_scene, in_new_process, ms, once, report, sized, within

PRESET, FRAMES = "halo/gather", 48

_PEAK = """
bpy.context.scene.frame_end = {frames}
api.{verb}(api.add("halo/gather", count={count}), {path!r})
result = peak() / 1e6
"""


def _twin(particles: Particles, for_export: bool, as_vertices: bool) -> Object:
    """The stateless halo, with the velocities and colours that an export carries."""
    fresh_scene().frame_end = FRAMES
    obj: Any = halo_peers.stateless(particles)
    later = Peer(obj.data)
    for each in later.obj.modifiers[:]:
        obj.modifiers.new("Write", "NODES").node_group = each.node_group
    bpy.data.objects.remove(later.obj)
    later.obj, geometry, position = obj, later.geometry, later.node("GeometryNodeInputPosition")[0]
    if for_export:
        spin = later.stored(particles.spin[:, None] * (0, 0, 1))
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
    if for_export:
        return later.finish(geometry)
    bake = later.node("GeometryNodeBake")
    if not bake.node.bake_items:
        bake.node.bake_items.new("GEOMETRY", "Geometry")
    later.feed(bake.node.inputs[0], geometry)
    return later.finish(bake[0])


def _bake_twin(twin: Object, folder: Path) -> float:
    modifier: Any = twin.modifiers[1]
    bake, modifier.bake_directory = modifier.bakes[0], str(folder)
    bake.bake_mode, bake.bake_target, bake.use_custom_path, bake.directory = "ANIMATION", "DISK", True, str(folder)
    bake.use_custom_simulation_frame_range, bake.frame_start, bake.frame_end = True, 0, FRAMES + 1
    names = {"session_uid": twin.session_uid, "modifier_name": modifier.name, "bake_id": bake.bake_id}
    evaluate()
    with current_context().temp_override(object=twin, active_object=twin):
        taken = once(lambda: bpy.ops.object.geometry_node_bake_single(**names))
    if len(list(folder.glob("meta/*"))) != FRAMES + 2:
        raise AssertionError("the peer did not bake every frame")
    return taken


def _ours(what: str, count: int, path: Path) -> float:
    fresh_scene().frame_end = FRAMES
    halo = api.add(PRESET, count=count)
    return once(lambda: (api.bake if what == "bake" else api.export)(halo, path))


def _peer(what: str, count: int, path: Path) -> float:
    operators: Any = bpy.ops.wm
    twin = _twin(watch(PRESET, count=count), what != "bake", what == ".abc")
    if what == "bake":
        return _bake_twin(twin, path)
    if what == ".abc":
        return once(lambda: operators.alembic_export(filepath=str(path), start=1, end=FRAMES, as_background_job=False))
    return once(lambda: operators.usd_export(filepath=str(path), export_animation=True))


def _writing(what: str, count: int, rounds: int = ROUNDS) -> None:
    """`what` is "bake", or a file's suffix."""

    def both() -> tuple[float, float]:
        with tempfile.TemporaryDirectory() as folder, hushed(), warnings.catch_warnings(action="ignore"):
            return _ours(what, count, Path(folder, f"ours{what}")), _peer(what, count, Path(folder, f"peer{what}"))

    ours, peer = map(min, zip(*(both() for _ in range(rounds)), strict=True))
    name = "Bake to disk" if what == "bake" else f"Export {what}"
    within(f"{name}, {count:,} points, {FRAMES} frames", ours, peer, 1.5)


def _memory(folder: Path) -> None:
    for verb, suffix in (("bake", ""), ("export", ".usdc"), ("export", ".abc"), ("export", ".usda")):
        count = sized(50_000 if suffix == ".usda" else 500_000)
        short, long = (
            in_new_process(_PEAK.format(frames=frames, count=count, verb=verb, path=str(folder / f"{frames}{suffix}")))
            for frames in (40, 160)
        )
        case = f"{verb.title()} {suffix or 'to disk'}, {count:,} points: peak memory at 160 frames beside 40"
        report(case, f"{long:.0f} MB", f"{short:.0f} MB", f"{long / short:.2f}×", "no growth", long < 1.1 * short)


def _command(folder: Path) -> None:
    for arguments in (("list",), ("render", "halo/gaussian", "-o", str(folder / "still.png"))):
        command = [sys.executable, "-m", "halo_addon.command.standalone", *arguments]
        report(
            f"`halo {' '.join(arguments[:2])}`, whole process",
            ms(once(lambda command=command: subprocess.run(command, check=True, capture_output=True))),
        )


def summary() -> None:
    for what in ("bake", ".usdc"):
        _writing(what, sized(100_000))


def run() -> None:
    for what in ("bake", ".usdc", ".abc", ".usda"):
        largest = 100_000 if what == ".usda" else MILLION  # text is ten times slower
        for count in (10_000, 100_000, MILLION):
            if count <= largest:
                _writing(what, sized(count), ROUNDS if count < largest else 2)
    with tempfile.TemporaryDirectory() as name:
        if sys.platform == "linux":
            _memory(Path(name))
        _command(Path(name))

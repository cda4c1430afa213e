"""Rendering ripples beside the usual material, which unrolls one ring for each hit; and adding hits."""

import bpy
import numpy as np
from bpy.types import Object

from halo_addon import api
from halo_addon.blender import compat
from halo_addon.blender.nodes.graph import Graph
from halo_addon.command.terminal import hushed
from halo_addon.ripple.shader import rings

from .timing import evaluate, faster, fresh_scene, median, once, report, sized, sized_side, under, within

FRAME, SIZE, SAMPLES = 25, 400, 8
RAMP = ((0, 0), (0.106, 0.768), (0.771, 0.686), (0.965, 0))

Hit = tuple[list[float], float]  # its place and its frame


def _stage(shape: str) -> tuple[Object, Graph]:
    """A target that fills the picture, and its black material."""
    scene = fresh_scene()
    scene.frame_current, scene.render.engine, scene.render.use_persistent_data = FRAME, "CYCLES", False
    scene.render.resolution_x = scene.render.resolution_y = sized_side(SIZE)
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling = SAMPLES, False, False
    bpy.ops.object.camera_add(location=(0, 0, 9), rotation=(0, 0, 0))
    scene.camera = camera = scene.objects[0]
    camera.data.type, camera.data.ortho_scale = "ORTHO", 2
    bpy.ops.mesh.primitive_plane_add() if shape == "plane" else bpy.ops.mesh.primitive_uv_sphere_add()
    target, material = scene.objects[1], bpy.data.materials.new("Own")
    material.cycles.emission_sampling = "NONE"  # pyright: ignore
    target.data.materials.append(material)
    graph = Graph(compat.use_nodes(material))
    graph.tree.nodes.clear()
    graph.node("ShaderNodeOutputMaterial", {0: graph.node("ShaderNodeEmission", {1: 0.0}, name="Light")[0]})
    return target, graph


def _hits(shape: str, count: int, span: float = 23) -> list[Hit]:
    random = np.random.default_rng(count)
    places = random.uniform(-1, 1, (count, 3)) * (1, 1, 0) if shape == "plane" else random.normal(size=(count, 3))
    places /= 1 if shape == "plane" else np.linalg.norm(places, axis=1, keepdims=True)
    return list(zip(places.tolist(), (FRAME - random.uniform(0.5, span, count)).tolist(), strict=True))


def _render() -> float:
    with hushed():
        return min(once(bpy.ops.render.render) for _ in range(2))


def build_ours(shape: str, count: int, reach: float, varied: bool = False) -> None:
    target = api.add("ripple/classic", target=_stage(shape)[0], reach=reach)
    for number, (place, frame) in enumerate(_hits(shape, count)):
        api.hit(target, place, frame, strength=1 + varied * (number % 7) / 10)


def build_peer(shape: str, reach: float) -> None:
    """The noise is shared, and all that depends only on a hit's age is worked out beforehand."""
    graph, total = _stage(shape)[1], 0.0
    place = graph.node("ShaderNodeTexCoord")["Object"]
    fray = graph.node("ShaderNodeTexNoise", {"Vector": place, "Scale": 5 / reach, "Detail": 2.0})[0] * (0.12 * reach)
    for centre, frame in _hits(shape, 20):
        front = reach * (FRAME - frame) / 24
        distance, width = graph.vector("DISTANCE", place, tuple(centre)), min(front, 0.22 * reach)
        ramp = graph.node(
            "ShaderNodeValToRGB", {0: graph.math("MULTIPLY_ADD", distance + fray, -1 / width, 1 + front / width)}
        )
        for number, (position, value) in enumerate(RAMP):
            stops = ramp.node.color_ramp.elements
            stop = stops[number] if number < 2 else stops.new(position)
            stop.position, stop.color = position, (value, value, value, 1)
        fade = graph.math("MULTIPLY_ADD", distance, -2 / reach, 2, clamp=True)
        total = graph.math(
            "MULTIPLY_ADD", graph.node("ShaderNodeMath", {0: ramp[0], 1: fade}, operation="MULTIPLY")[0], 0.9, total
        )
    graph.feed(graph.tree.nodes["Light"].inputs[1], total)


def _ours(shape: str, count: int, reach: float, varied: bool = False) -> float:
    build_ours(shape, count, reach, varied)
    return _render()


def _peer(shape: str, reach: float) -> float:
    build_peer(shape, reach)
    return _render()


def _crossing(shape: str, count: int, reach: float) -> float:
    """How many rings light the average pixel, which no table can spare it."""
    places, frames = map(np.array, zip(*_hits(shape, count), strict=True))
    x, y = np.mgrid[-1:1:60j, -1:1:60j].reshape(2, -1)
    seen = (x * x + y * y < 1) | (shape == "plane")
    points = np.column_stack([x, y, np.sqrt((1 - x * x - y * y).clip(0)) * (shape != "plane")])[seen]
    distance, age = np.linalg.norm(points[:, None] - places, axis=2) / reach, (FRAME - frames) / 24
    across = (distance + 0.12 / 2 - age) / np.minimum(age, 0.22)
    return np.count_nonzero((across > 0.035) & (across < 1) & (distance < 1)) / len(x)


def _adding(shape: str, span: float, reach: float) -> None:
    target = api.add("ripple/classic", target=_stage(shape)[0], reach=reach)
    hits, builds = _hits(shape, 1100, span), set()
    for place, frame in hits[:1000]:
        _append(target, place, frame)
    evaluate()

    def add(hit: Hit) -> None:
        api.hit(target, *hit)
        evaluate()
        builds.add(rings.groups_in(target["halo_fx_ripple"])[0].session_uid)

    case = f"ripple, {shape}, reach {reach:g}: add a hit to 1,000 over {span:g} frames"
    under(case, median(add, hits[1000:]), 20)
    report(f"{case}: shader rebuilds in 100", str(len(builds) - 1))


def _append(target: Object, place: list[float], frame: float) -> None:
    hit = api.hits(target).add()
    hit.place, hit.frame = place, frame


def _replacing_rain() -> None:
    def replace(count: int) -> float:
        target = api.add("ripple/classic", target=_stage("plane")[0], reach=0.25, loop=100)
        api.rain(target, rain=count / 100)
        evaluate()
        return once(lambda: (api.rain(target, seed=1), evaluate()))

    count = sized(100_000)
    within(f"Replace {count:,} hits of rain, beside {count // 10:,}", replace(count), replace(count // 10), 12)


def summary() -> None:
    faster("Render 20 ripples in Cycles", _ours("plane", 20, 1.0), _peer("plane", 1.0), 2)
    _replacing_rain()


def run() -> None:
    for shape in ("plane", "sphere"):
        for reach, varied in ((0.25, False), (0.25, True), (0.5, False), (1.0, False)):
            case, peer = f"ripple, {shape}, reach {reach:g}{', strengths differ' * varied}", _peer(shape, reach)
            faster(f"{case}: render 20 live hits", _ours(shape, 20, reach, varied), peer, 2)
            within(f"{case}: render 256 live hits beside the peer's 20", _ours(shape, 256, reach, varied), peer, 1.5)
            if not varied:
                report(f"{case}: rings that light the average pixel, of 256", f"{_crossing(shape, 256, reach):.1f}")
        for span, reach in ((1000, 0.5), (250, 1.0), (100, 0.5)):
            _adding(shape, span, reach)
    _replacing_rain()

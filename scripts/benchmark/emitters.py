"""The emitter beside a simulation zone that gives birth to, moves, shrinks and deletes as many particles."""

import math
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from halo_addon import api
from halo_addon.blender.nodes.graph import Wire
from halo_addon.core.effect import Values

from .nodes import FPS, Peer, values_of
from .timing import (
    MILLION,
    OPTIONS,
    Played,
    attribute,
    faster,
    fresh_scene,
    go_to,
    median,
    ms,
    once,
    playback,
    playback_with_bounds,
    played,
    report,
    sized,
    within,
)

FULL, PLAYED = 50, 18  # the frame from which the stream is in full flow, and the frames that are timed
FRAMES = range(FULL + 1, FULL + 1 + PLAYED)


def simulation_zone(values: Values) -> Object:
    """It keeps a velocity and an age, which is the least that it can."""
    peer = Peer.of_points(1)
    entering, leaving = peer.node("GeometryNodeSimulationInput"), peer.node("GeometryNodeSimulationOutput")
    entering.node.pair_with_output(leaving.node)
    frame = peer.node("GeometryNodeInputSceneTime")["Frame"]

    def stored(geometry: Wire, name: str, value: Wire, kind: str = "FLOAT") -> Wire:
        return peer.node(
            "GeometryNodeStoreNamedAttribute", {0: geometry, "Name": name, "Value": value}, data_type=kind
        )[0]

    index = peer.node("GeometryNodeInputIndex")[0]
    luck = peer.node("ShaderNodeTexWhiteNoise", {"Vector": peer.join(index, frame, 0)}, noise_dimensions="2D")["Color"]
    height, turn, pace = peer.split(luck)
    up = 1 - height * (1 - math.cos(math.radians(values.cone)))
    heading = peer.join(*peer.polar(peer.math("SQRT", 1 - up * up), turn * math.tau), up)
    born = peer.node("GeometryNodePoints", {"Count": round(values.rate / FPS)})[0]
    born = stored(
        born, "heading", heading * ((pace * 2 - 1) * values.velocity_spread + 1) * values.velocity, "FLOAT_VECTOR"
    )

    velocity = peer.node("GeometryNodeInputNamedAttribute", {"Name": "heading"}, data_type="FLOAT_VECTOR")[0]
    age = peer.node("GeometryNodeInputNamedAttribute", {"Name": "age"}, data_type="FLOAT")[0]
    step = 1 / (FPS * values.life)
    is_dead = peer.math("GREATER_THAN", age, 1 - 1.5 * step)
    stream = peer.node("GeometryNodeDeleteGeometry", {0: entering["Geometry"], "Selection": is_dead})[0]
    stream = stored(stream, "heading", velocity + peer.join(0, 0, -values.gravity / FPS), "FLOAT_VECTOR")
    stream = peer.node("GeometryNodeSetPosition", {0: stream, "Offset": velocity * (1 / FPS)})[0]
    joined = peer.node("GeometryNodeJoinGeometry", {0: stored(stream, "age", age + step)})
    peer.feed(joined.node.inputs[0], born)
    peer.feed(leaving.node.inputs["Geometry"], joined[0])
    radius = (age * (values.end_size - 1) + 1) * (values.particle_size / 2)
    peer.obj.use_simulation_cache = False  # which at a million points would fill the memory
    return peer.finish(peer.node("GeometryNodeSetPointRadius", {0: leaving["Geometry"], "Radius": radius})[0])


def _stream(points: int, **more: Any) -> Object:
    fresh_scene().frame_end = 1000
    return api.add("emitter/classic", rate=points / 2, life=2, **more)


def _beside_a_zone(points: int) -> None:
    obj, last = _stream(points), 100 if OPTIONS.quick else 1000
    ours = playback(FRAMES), playback_with_bounds(obj, FRAMES)
    jump = min(go_to(1) or once(lambda: go_to(last)) for _ in range(3))
    values, alive = values_of(obj), attribute(obj, "position")[attribute(obj, "radius") > 0]

    fresh_scene().frame_end = last
    peer = simulation_zone(values)
    taken = [once(lambda frame=frame: go_to(frame)) for frame in range(1, last + 1)]  # it can only play to a frame
    theirs = attribute(peer, "position")
    if abs(len(theirs) / len(alive) - 1) > 0.03 or np.abs(theirs.std(axis=0) / alive.std(axis=0) - 1).max() > 0.15:
        raise AssertionError("the peer is not the same effect")
    # As for ours, the best of several rounds.
    rounds = np.reshape(taken[FULL:][: (last - FULL) // PLAYED * PLAYED], (-1, PLAYED))[:3]
    played(f"Play emitter/classic, {points:,} points", Played(*ours, float(np.median(rounds, axis=1).min())), 2)
    faster(f"Jump to frame {last:,}, {points:,} points", jump, sum(taken), 100)


def _extras(points: int) -> None:
    obj: Any = _stream(points)
    obj.driver_add("location", 0).driver.expression = "sin(frame / 9)"
    obj.driver_add("rotation_euler", 1).driver.expression = "frame / 30"
    near, far = (median(go_to, range(first, first + PLAYED)) for first in (100, 100_000))
    within(f"Frame 100,000 beside frame 100, a moving emitter of {points:,} points", far, near, 1.2)
    _stream(points, drag=1, curl=1, floor=True, gravity=6)
    report(f"Play with drag, curl and a floor, {points:,} points", ms(playback(FRAMES)))
    fresh_scene()
    bpy.ops.object.effector_add(type="FORCE", location=(8, 0, 0))
    force: Any = bpy.context.object
    force.field.use_max_distance, force.field.distance_max = True, 2
    api.add("halo/gaussian", count=points, fields=[force])
    report(f"Play a halo in a still field, {points:,} points", ms(playback(FRAMES)))
    force.driver_add("location", 1).driver.expression = "frame / 6 - 10"
    report(f"Play a halo in a field's wake, {points:,} points", ms(playback(FRAMES)))


def summary() -> None:
    _beside_a_zone(sized(100_000))


def run() -> None:
    for points in (100_000, MILLION):
        _beside_a_zone(sized(points))
    _extras(sized(100_000))

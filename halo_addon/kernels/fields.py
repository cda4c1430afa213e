"""Blender's force fields, as displacements that need no simulation.

A field pushes a particle by its strength times its falloff. One that moves or changes is looked at over the last
`settle_time`, each earlier pose fainter than the next, and a particle takes the push of those that it feels most.
"""

import math
from typing import Any

import numpy as np

from ..arrays import CHUNK, Array, chunks
from ..core.effect import Effect
from ..effects.emitter import EMITS
from ..timeline.history import Track
from ..timeline.moment import Moment
from ..timeline.path import inverse
from ..timeline.world import NUMBERS, Field
from . import swirls
from .canvas import Canvas, Kernel
from .spaces import Transform, cross, dot

F32 = np.float32
TINY = F32(1e-20)
MOST_POSES = 24  # of a field in its wake
ATTACK = 0.04  # share of the settling in which a push takes hold
SWIRL_SIZE = 4.0  # width of a Turbulence field's swirls at a Size of 1


class Pushed:
    """Any kernel, pushed by the fields of the moment."""

    def __init__(self, kernel: Kernel, effect: Effect) -> None:
        self.kernel, self.count, self._emits = kernel, kernel.count, effect.can(EMITS)
        self._corners = 4 if hasattr(kernel, "cell_uvs") else 1  # a quad is pushed whole

    def __getattr__(self, name: str) -> Any:
        """All else is the kernel's, such as what a mesh of quads asks for."""
        return getattr(self.kernel, name)

    def draw(self, moment: Moment, canvas: Canvas) -> None:
        fields = moment.world.fields if moment.values.field_strength else ()
        pushes = [push for field in fields if (push := Push(field, moment)).acts]
        canvas.switch("pushed", bool(pushes))
        if not pushes:
            self.kernel.draw(moment, canvas)
            return
        self.kernel.draw(moment, unpushed := canvas.diverting("position"))
        back = inverse(moment.matrix)
        back[:3, 3] = 0
        to_world, to_object = Transform(moment.matrix), Transform(back)
        for part in chunks(self.count):
            before = unpushed["position"][part].reshape(-1, self._corners, 3)
            middles = before.mean(axis=1) if self._corners > 1 else before[:, 0]
            points = to_world(middles.T, np.empty(middles.T.shape, F32))
            felt, total = self._felt(moment, canvas, part), np.zeros_like(points)
            for push in pushes:
                push.add(points, felt, total)
            after = canvas["position"][part].reshape(before.shape)
            for axis, shift in enumerate(to_object(total, points)):
                np.add(before[..., axis], shift[:, None], out=after[..., axis])

    def _felt(self, moment: Moment, canvas: Canvas, part: slice) -> Array:
        """How much of a push each particle takes."""
        felt = np.full((part.stop - part.start) // self._corners, moment.values.field_strength, F32)
        if self._emits:  # for which a strength is a speed, so that a stream leaves its emitter and then bends
            felt *= self.flown[part]
        elif canvas.has("ring"):  # a shockwave's ring is one large quad, and no particle
            felt *= 1 - canvas["ring"][part][:: self._corners]
        return felt


def _wake(field: Field, moment: Moment) -> tuple[Array, Array]:
    """The frames between which its poses lie, and how much is left of each pose."""
    frames = moment.values.settle_time * moment.fps
    if not (field.changes and frames > 1e-3):
        return np.array([moment.frame] * 2), np.ones(1)
    # On a fixed grid, so that the wake does not shimmer. A loop holds a whole number of steps.
    step, lap = 2.0 ** math.ceil(math.log2(frames / MOST_POSES)), moment.loop * moment.fps
    step, since = lap / math.ceil(lap / step) if lap else step, moment.frame - moment.start
    ends = np.arange(math.floor((since - frames) / step), math.ceil(since / step) + 1) * step
    ends = moment.start + ends.clip(since - frames, since)
    gone = (moment.frame - (ends[:-1] + ends[1:]) / 2) / frames
    return ends, -np.expm1(-gone / ATTACK) * (1 - gone) ** 2 * (1 + 2 * gone)


def _overlapping(places: Array) -> tuple[Array, Array]:
    """The start and the way of each stretch. Where the next runs straight on, they overlap, which hides the joint."""
    way = np.diff(places)
    length, shared = np.sqrt(dot(way, way)) + TINY, np.zeros((2, way.shape[1]), F32)
    straight = np.maximum(dot(way[:, 1:] / length[1:], way[:, :-1] / length[:-1]), 0) ** 8
    shared[0, 1:] = shared[1, :-1] = straight * np.minimum(length[1:], length[:-1])
    before, after = shared / length
    return places[:, :-1] - way * before, way * (1 + before + after)


class Push:
    """One field at one moment. Its arrays have a row for each pose, and broadcast over the particles."""

    def __init__(self, field: Field, moment: Moment) -> None:
        self._is = field.switches
        ends, left = _wake(field, moment)
        middles = (ends[:-1] + ends[1:]) / 2
        numbers = {
            name: moment.sampled(each, middles) if isinstance(each, Track) else np.full(len(middles), each)
            for name, each in field.numbers.items()
        }
        strength = numbers["strength"] * left
        self.acts = self._is.apply_to_location and bool(strength.any())
        if not self.acts:
            return
        places = np.broadcast_to(field.path.along(ends)[0][:, 3], (3, len(ends)))
        axis = np.broadcast_to(field.path.along(middles)[0][:, 2], (3, len(middles)))
        poses = np.vstack([*_overlapping(places), axis, *(numbers[name] for name in NUMBERS[1:])])
        # A pose that is held is looked at once, with the weight of all the time for which it was held.
        is_new = np.append(True, (poses[:, 1:] != poses[:, :-1]).any(axis=0))
        weight, amount = (np.add.reduceat(strength**power, np.flatnonzero(is_new)) for power in (2, 3))
        is_felt, most = weight > 0, weight.max()
        self._weight = (weight[is_felt, None] / most).astype(F32)
        # Scaled so that a field that stands still pushes by exactly its strength.
        self._strength = (amount[is_felt] / weight[is_felt] * (left**2).sum() / (left**3).sum()).astype(F32)[:, None]
        poses = poses[:, is_new][:, is_felt, None].astype(F32)
        self._place, self._way, axis = poses[:9].reshape(3, 3, -1, 1)
        self._axis = axis / (np.sqrt(dot(axis, axis)) + TINY)
        self._numbers = dict(zip(NUMBERS[1:], poses[9:], strict=True))
        self._matrix = field.path.at(moment.frame)
        # As in Blender, a vortex that is a plane is measured from its axis.
        self._shape = "LINE" if (self._is.type, self._is.shape) == ("VORTEX", "PLANE") else self._is.shape

    def add(self, points: Array, felt: Array, total: Array) -> None:
        """Add its push to `total`. The rows of both arrays of vectors are x, y and z in the world."""
        near = self._near(points)
        for part in chunks(len(felt) if near is None else len(near), max(CHUNK // len(self._weight), 1)):
            some = part if near is None else near[part]
            total[:, some] += self._push(points[:, some], felt[some])

    def _near(self, points: Array) -> Array | None:
        """The points that any pose may reach, where that is quick to tell."""
        if not (self._is.use_max_distance and self._is.falloff_type == "SPHERE"):
            return None
        place, axis = self._place[:, -1], self._axis[:, -1]
        offset, shifts, turns = points - place, self._place - place[:, None], self._axis - axis[:, None]
        shifts = np.sqrt(dot(shifts, shifts)) + np.sqrt(dot(self._way, self._way))
        reach = (self._numbers["distance_max"] + shifts).max()
        if self._shape != "POINT":
            reach = reach + 2 * np.sqrt(dot(turns, turns).max() * dot(offset, offset))
        away = self._from_shape(offset, axis)
        return np.flatnonzero(dot(away, away) < reach * reach)

    def _from_shape(self, offset: Array, axis: Array) -> Array:
        """The part of an offset that leads away from the field's point, line or plane."""
        if self._shape == "POINT":
            return offset
        along = axis * dot(offset, axis)
        return along if self._shape == "PLANE" else offset - along

    def _push(self, points: Array, felt: Array) -> Array:
        kind, offset = self._is.type, points[:, None] - self._place
        if self._way.any():  # from the nearest spot of its way, so that a fast field leaves a furrow and no beads
            way = self._from_shape(self._way, self._axis)
            offset -= self._way * np.minimum(np.maximum(dot(offset, way / (dot(way, way) + TINY)), 0), 1)
        away = self._from_shape(offset, self._axis)
        distance = np.sqrt(dot(away, away))
        falloff = self._falloff(offset, distance)
        weight = self._weight * falloff * falloff
        if len(weight) > 1:
            weight /= weight.sum(axis=0) + TINY

        def mean(each: Array) -> Array:
            return (each * weight).sum(axis=-2) if len(weight) > 1 else each[..., 0, :]

        amount = mean(self._strength * falloff) * felt
        if kind == "WIND":
            return mean(self._axis) * amount
        if kind == "FORCE":  # a pull ends at the field
            return mean(away / (distance + TINY)) * np.maximum(amount, -mean(distance))
        if kind == "VORTEX":
            radial = mean(offset - self._axis * dot(offset, self._axis))
            return cross(self._axis[:, -1], radial) * np.sin(amount) + radial * (np.cos(amount) - 1)
        return self._stirred(points, amount)

    def _stirred(self, points: Array, amount: Array) -> Array:
        """The swirls move and turn with the field, unless it is Global."""
        matrix = np.eye(4) if self._is.use_global_coords else self._matrix.copy()
        matrix[:3, :3] /= np.linalg.norm(matrix[:3, :3], axis=0) + 1e-20
        before = Transform(inverse(matrix))(points, np.empty_like(points))
        after, size = before.copy(), float(self._numbers["size"][-1, 0]) or 1.0
        swirls.swirl(after, amount, SWIRL_SIZE * size, swirls.offsets(self._is.seed))
        matrix[:3, 3] = 0
        return Transform(matrix)(after - before, before)

    def _falloff(self, offset: Array, distance: Array) -> Array:
        """Blender's own, but for the soft edge."""
        has, numbers = self._is, self._numbers
        is_round = has.falloff_type == "SPHERE" and has.z_direction == "BOTH"
        height = distance if is_round else dot(offset, self._axis)
        reach = distance if has.falloff_type == "SPHERE" else np.abs(height)
        limits = numbers["distance_min"] * has.use_min_distance, numbers["distance_max"]
        falloff = _faded(reach, numbers["falloff_power"], *limits, has.use_max_distance)
        if has.falloff_type != "SPHERE":
            aside = np.sqrt(np.maximum(dot(offset, offset) - height * height, 0))
            aside = aside if has.falloff_type == "TUBE" else np.degrees(np.arctan2(aside, height))
            limits = numbers["radial_min"] * has.use_radial_min, numbers["radial_max"]
            falloff *= _faded(aside, numbers["radial_falloff"], *limits, has.use_radial_max)
        if has.z_direction != "BOTH":
            falloff *= height >= 0 if has.z_direction == "POSITIVE" else height <= 0
        if has.use_gravity_falloff and has.type == "FORCE":
            falloff /= np.maximum(distance * distance, F32(0.01))
        return falloff


def _faded(distance: Array, power: Array, least: Array, most: Array, use_most: bool) -> Array:
    """Blender's push stops dead at the maximum, which would tear the particles. Ours fades over the outer half."""
    falloff = (1 + np.maximum(distance - least, 0)) ** -power if power.any() else np.ones_like(distance)
    if use_most:
        inside = (most - distance) / np.maximum(most - np.maximum(least, most / 2), F32(1e-6))
        inside = np.minimum(np.maximum(inside, 0), 1)
        falloff *= inside * inside * (3 - 2 * inside)
    return falloff

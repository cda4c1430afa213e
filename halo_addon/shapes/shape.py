"""A shape made of vertices, edges and triangles."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..arrays import GOLDEN, Array
from ..core.errors import HaloError
from ..timeline.moment import Moment
from . import strokes, volume
from .spread import F32, Anchors, Spread, equal_steps, in_square, left_to_right
from .strokes import Strokes

Colors = Callable[[Array, Array], Array]  # from triangles, and the weights of their corners, to (n, 3) colours
NO_TRIANGLES = np.zeros((0, 3), np.int32)


class Shape:
    """A model stands where its object does. Any other shape is 1 across, round the origin, and flat ones lie in XY."""

    def __init__(self, name: str, points: Array, triangles: Array, edges: Array, colors: Colors | None = None) -> None:
        self.name, self.triangles, self.edges, self._colors = name, triangles, edges, colors
        self.rest = np.ascontiguousarray(points.T, F32)  # the pose for which particles are spread and matched
        self.pose, self.poses = self.rest, 0  # a model's vertices now, and how often they have changed
        self.pose_at: Callable[[Moment], Array] | None = None  # while a model's motion is needed
        self.is_model = False
        self.growth = 1.0  # how much larger a model's object is now than at rest
        self.is_flat = not len(points) or not np.ptp(self.rest[2])
        self._strokes: dict[str, Strokes] = {}

    def move(self, points: Array, growth: float) -> bool:
        """Give a model its pose. Returns whether that is a new one."""
        if growth == self.growth and np.array_equal(points.T, self.pose):
            return False
        self.pose, self.poses, self.growth = np.ascontiguousarray(points.T, F32), self.poses + 1, growth
        return True

    def part_for(self, spread_on: str) -> str:
        """The part that particles go on. Raises if there is none."""
        if spread_on == "AUTO" or (spread_on == "VOLUME" and self.is_flat and not self.is_model):
            spread_on = "SURFACE" if self._has_surface() else "EDGES" if len(self.edges) else "POINTS"
        if spread_on == "SURFACE" and not self._has_surface():
            raise HaloError(f"{self.name} has no faces. Spread the particles on its edges instead.")
        if spread_on == "VOLUME" and not (self._has_surface() and self._chords.lengths.sum() > 0):
            raise HaloError(f"{self.name} encloses no volume.")
        if spread_on in ("OUTLINE", "EDGES") and not self.strokes(spread_on).length:
            raise HaloError(f"{self.name} has edges of no length.")
        if spread_on == "POINTS" and not self.rest.size:
            raise HaloError(f"{self.name} is empty.")
        return spread_on

    def spread(self, count: int, spread_on: str, seed: int) -> Spread:
        part, phase = self.part_for(spread_on), (0.5 + seed * GOLDEN) % 1
        if part in ("OUTLINE", "EDGES"):
            return self._on_strokes(self.strokes(part), count, phase)
        return {"SURFACE": self._on_surface, "VOLUME": self._in_volume, "POINTS": self._on_points}[part](count, phase)

    def strokes(self, part: str) -> Strokes:
        if part not in self._strokes:
            edges = strokes.outline(self._faces[0], self.triangles, self.edges) if part == "OUTLINE" else self.edges
            if not len(edges):
                raise HaloError(f"{self.name} has no {'open or sharp ' * (part == 'OUTLINE')}edges.")
            self._strokes[part] = Strokes(self.rest, edges)
        return self._strokes[part]

    def _has_surface(self) -> bool:
        return bool(self._faces[1].sum() > 0)

    @cached_property
    def _faces(self) -> tuple[Array, Array]:
        """Each triangle's normal and area."""
        first, second, third = (self.rest.take(corner, axis=1) for corner in self.triangles.T)
        across = np.cross(second - first, third - first, axis=0)
        lengths = np.linalg.norm(across, axis=0)
        return across / np.maximum(lengths, F32(1e-30)), lengths / 2

    @cached_property
    def _chords(self) -> volume.Chords:
        return volume.chords(self.rest, self.triangles)

    def _color(self, triangles: Array, weights: Array) -> Array | None:
        return self._colors and np.ascontiguousarray(self._colors(triangles, weights.T).T, F32)

    def _vertex_color(self, anchors: Anchors) -> Array | None:
        """For particles on edges or vertices: that of a face at each vertex."""
        if not (self._colors and len(self.triangles)):
            return None
        corner = np.zeros(self.rest.shape[1], np.int64)
        corner[self.triangles.ravel()] = np.arange(self.triangles.size)
        colors = self._color(corner // 3, np.eye(3, dtype=F32)[:, corner % 3])
        return None if colors is None else anchors.place(colors)

    def _outward(self, placed: Array) -> Array:
        """In place of a normal, where there is no face."""
        away = placed - self.rest.mean(axis=1, keepdims=True)
        return away / np.maximum(np.linalg.norm(away, axis=0), F32(1e-20))

    def _on_surface(self, count: int, phase: float) -> Spread:
        normals, areas = self._faces
        triangles, through = equal_steps(areas, count, phase)
        shifts = np.random.default_rng(0).random(len(areas))  # or like triangles side by side would show a pattern
        depth, across = np.sqrt(through), (np.arange(count) * GOLDEN + shifts[triangles]) % 1
        weights = np.stack([1 - depth, depth * (1 - across), depth * across]).astype(F32)
        anchors = Anchors(self.triangles[triangles].T.copy(), weights)
        # A flat shape shows all of its area, and a closed one half, as light from the far side passes through.
        seen = max(float(np.linalg.norm((normals * areas).sum(axis=1))), float(areas.sum()) / 2)
        along = left_to_right(anchors.place(self.rest)[0])
        return Spread(anchors, None, self._color(triangles, weights), normals[:, triangles], along, seen)

    def _in_volume(self, count: int, phase: float) -> Spread:
        chords = self._chords
        chord, up = equal_steps(chords.lengths, count, phase)[0], (np.arange(count) * GOLDEN + phase) % 1
        triangles, weights = chords.triangles[:, chord], chords.weights[:, :, chord]
        blended = np.concatenate([weights[0] * (1 - up), weights[1] * up]).astype(F32)
        anchors = Anchors(np.concatenate([self.triangles[end].T for end in triangles]), blended)
        offset = np.append(in_square(count, phase) - F32(0.5), np.zeros((1, count), F32), axis=0) * F32(chords.width)
        color = self._color(np.where(up < 0.5, *triangles), np.where(up < 0.5, *weights))
        placed, seen = anchors.place(self.rest), 1.3 * (float(chords.lengths.sum()) * chords.width**2) ** (2 / 3)
        return Spread(anchors, offset, color, self._outward(placed), left_to_right(placed[0]), seen)

    def _on_strokes(self, lines: Strokes, count: int, phase: float) -> Spread:
        along = ((np.arange(count) + phase) / count).astype(F32)
        anchors = lines.anchors(along)
        normal = self._outward(anchors.place(self.rest))
        return Spread(anchors, None, self._vertex_color(anchors), normal, along, 0.0, lines.length)

    def _on_points(self, count: int, phase: float) -> Spread:
        vertices = equal_steps(np.ones(self.rest.shape[1]), count, phase)[0]
        anchors, placed = Anchors(vertices[None], np.ones((1, count), F32)), self.rest[:, vertices]
        width = float(np.ptp(self.rest, axis=1).max()) or 1.0
        return Spread(anchors, None, None, self._outward(placed), left_to_right(placed[0]), width**2 / 10)

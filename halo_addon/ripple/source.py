"""A ripple's hits and surface, as the table that its shader reads."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ..blender import properties, renderer
from ..blender.sources.source import Source
from ..timeline.moment import Moment
from . import hits as listed
from . import point_maths
from .light import EARLY
from .mesh import rest
from .mesh.data import mesh_of
from .settings import RIPPLE
from .shader import rings, table_image
from .table import Hits, Shapes, Tabulator, looped


class HitSource(Source):
    def __init__(self) -> None:
        super().__init__()
        self.previewed: tuple[tuple[float, ...], ...] = ()  # hits that are being tried out, and are not scene data
        self.bends = False  # whether the hits raise waves at any frame
        self._tabulator = Tabulator()
        self._hits, self._zoom = b"", 1
        self._births = np.zeros(0)  # in lives
        self._measured: Hashable = None
        self._shape: Any = None  # the corners of the box round the mesh at rest

    def notice(self, obj: Object, changed: Mapping[int, Any]) -> bool:
        if mesh_of(obj).session_uid in changed and rest.may_bend(obj):  # a still shape is known by its bounds
            self._measured = None
        kinds = {update.id.id_type for update in changed.values()}
        return "MATERIAL" in kinds or ("SCENE" in kinds and table_image.zoom() != self._zoom)

    def inspect(self, obj: Object, evaluated: Object, scene: Scene) -> None:
        self._read_hits(obj)
        self._zoom = table_image.zoom()
        self._most_rows = table_image.most_rows(renderer.of(scene).texture_limit, self._zoom)
        self._metric, mesh = rest.metric(obj, evaluated), mesh_of(evaluated)
        size = None if rest.may_bend(obj) else (evaluated.bound_box[0][:], evaluated.bound_box[6][:])
        measured = (mesh_of(obj).session_uid, len(mesh.vertices), size, rest.ATTRIBUTE in mesh.attributes)
        if measured != self._measured and (obj.mode != "EDIT" or self._shape is None):
            points = rest.points(mesh_of(obj) if obj.mode == "EDIT" and evaluated.is_evaluated else mesh)
            self._points = len(points)
            columns = np.ascontiguousarray(points.T)
            self._measured, self._sample = measured, points[:: len(points) // 2000 | 1].copy()
            self._shape = tuple(columns.min(axis=1).tolist()), tuple(columns.max(axis=1).tolist())

    def has_rings(self, now: float) -> bool:
        """Whether any ring is spreading at a time, in lives."""
        age = now - self._births
        return bool(((age > -EARLY) & (age < 1)).any())

    def most_within(self, lives: float) -> int:
        """The most hits that land in any such time."""
        births = np.sort(self._births)
        return int((np.searchsorted(births, births + lives) - np.arange(len(births))).max(initial=0))

    def _read_hits(self, obj: Object) -> None:
        rows = listed.read(properties.settings_of(obj).hits)
        self._count, self._hits = len(rows), rows.tobytes()

    def stamp(self, obj: Object, moment: Moment) -> Hashable:
        values = moment.values
        if len(properties.settings_of(obj).hits) != self._count:  # Blender tells nobody of a removal
            self._read_hits(obj)
        timing = values.life * moment.fps, values.loop and (values.loop, values.start_frame)
        return (
            self._hits,
            self.previewed,
            self._metric,
            self._shape,
            timing,
            self._zoom,
            self._most_rows,
            values.reach,
            values.width,
            values.roughness,
            Shapes(values.flash > 0, self.bends),
        )

    def load(self, obj: Object, moment: Moment) -> rings.Tabulated:
        values, life = moment.values, moment.values.life * moment.fps
        RIPPLE.check(values)
        rows = np.concatenate(
            [np.frombuffer(self._hits, np.float32).reshape(-1, 6), np.array(self.previewed, np.float32).reshape(-1, 6)]
        ).astype(np.float64)
        scale = np.array(self._metric) / values.reach
        hits = Hits(rows[:, :3] * scale, rows[:, 3] / life, rows[:, 4], rows[:, 5].clip(0.01))
        if values.loop:
            hits = looped(hits, values.start_frame / life, values.loop / values.life)
        self._births = hits.birth
        low, high = np.array(self._shape) * scale
        ring = values.width / values.reach, values.roughness / values.reach
        table, ball = (
            self._tabulator.table(hits, low, high, *ring, self._most_rows, Shapes(values.flash > 0, self.bends)),
            point_maths.ball(self._sample * scale),
        )
        size = float(np.ptp(self._shape, axis=0).max())
        return rings.Tabulated(table, tuple(scale.tolist()), ball, size, self._points, life, self._zoom)

"""Turns cues into shells that are sized to a sky, and shells back into cues."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from bpy.types import Collection, Object
from mathutils import Vector

from ...core.effect import Effect, Values
from ...core.settings import Number, find
from ...effects import features
from ...effects.directing.cues import SMALL_SKY, TRUE_SKY, Cue, Figures, Sky
from ...effects.pyro.design import described
from ...effects.pyro.plan import is_real, plan_of
from .. import properties, runtime
from ..authoring import create
from ..particles import idle, own_material
from . import handle as handles
from . import pieces
from .pieces import Piece, Shelf

NAME_LENGTH = 50  # leaves room for Blender's number


class _Natural(NamedTuple):
    """An effect's figures in its object's own space."""

    size: float
    height: float = 0.0  # of the burst above the origin. 0 where the origin is the burst
    metre: float = 1.0  # the length of a metre of the real shell
    is_from_the_ground: bool = False


def _natural(effect: Effect, values: Values) -> _Natural:
    if not effect.accepts("description"):
        return _Natural(values.size)
    design = described(values.description)
    metre = values.size / design.size or 1.0
    return _Natural(design.size * metre, design.height * metre, metre, design.from_the_ground)


def seconds_burning(effect: Effect, values: Values) -> float:
    """From the cue to the last spark. The smoke hangs for longer."""
    assert effect.lifespan
    return plan_of(values).burning[1] if is_real(values) else effect.lifespan(values)[1]


class _Known(NamedTuple):
    piece: Piece
    settings: dict[str, Any]
    natural: _Natural
    figures: Figures


class Placer:
    """`settings` go to every shell that has them. A `size` among them is kept, whatever the sky."""

    def __init__(self, shelf: Shelf, sky: Sky, settings: Mapping[str, Any]) -> None:
        self._shelf, self._sky, self._settings = shelf, sky, settings
        self._known: dict[str, _Known] = {}
        self._originals: dict[object, Object] = {}

    def measure(self, effect: str) -> Figures:
        return self._know(effect).figures

    def _know(self, name: str) -> _Known:
        if name not in self._known:
            piece, sky = self._shelf.piece(name), self._sky
            effect, settings = piece.preset.effect, pieces.settings_for(piece, self._settings)
            values = effect.values(effect.complete({**piece.preset.settings, **settings}))
            natural, suits = _natural(effect, values), TRUE_SKY if piece.is_described else SMALL_SKY
            figures = Figures(
                natural.size * (1 if "size" in settings else sky.room / suits / natural.metre),
                sky.height * (natural.height / natural.metre / suits or 1),
                seconds_burning(effect, values),
                natural.is_from_the_ground,
                effect.can(features.PICTURE),
            )
            self._known[name] = _Known(piece, settings, natural, figures)
        return self._known[name]

    def add(self, cue: Cue, handle: Object, collection: Collection) -> Object:
        piece, settings, natural, figures = self._know(cue.effect)
        effect, height, angle = piece.preset.effect, cue.height or figures.height, math.radians(cue.angle)
        scale = (cue.size or figures.size) / natural.size if natural.size else 1.0
        own: dict[str, Any] = {effect.cue: cue.frame, "seed": cue.seed}
        if piece.is_described:
            own["description"] = settings.get("description") or piece.preset.settings.get("description")
            own["description"] = own["description"] or find(effect.settings, "description").default
            is_usual = math.isclose(height, natural.height * scale, rel_tol=1e-3)
            own["burst_height"], lift = 0 if is_usual else height / scale / natural.metre, 0.0
        else:
            own["launch_height"], lift = height / scale, height
        for name in own.keys() & {"burst_height", "launch_height"}:
            setting = find(effect.settings, name)
            assert isinstance(setting, Number)
            own[name] = settings.get(name, min(own[name], setting.high))
        shell = self._new(piece, settings, own, handle, collection)
        shell.scale = (scale,) * 3
        shell.location = cue.position + lift * math.sin(angle), cue.depth, lift * math.cos(angle)
        shell.rotation_euler.y = 0 if figures.is_picture else angle
        return shell

    def _new(
        self, piece: Piece, settings: dict[str, Any], own: dict[str, Any], handle: Object, collection: Collection
    ) -> Object:
        """All but the first of a kind are copies, which is far quicker, and lets them share a material."""
        kind = piece.source, repr({name: value for name, value in settings.items() if name not in own})
        original = None if piece.preset.keys else self._originals.get(kind)  # keys count from each shell's own cue
        if original:
            shell = create.duplicate(original, own, collection)
        else:
            shell = self._originals[kind] = create.add(piece.preset, settings | own, collection)
            live: Any = runtime.live_of(shell)
            shell.parent = handle
            own_material.share(shell)
            idle.empty(live.points)
            pieces.note_source(shell, piece, settings)
        if piece.is_described and original:
            shell.name = own["description"][:NAME_LENGTH]
        return shell


def cue_of(shell: Object, scale: float = 1.0) -> Cue:
    """`scale` is that of the handle."""
    live, (x, depth, z), angle = runtime.live_of(shell), shell.location * scale, shell.rotation_euler.y
    values, scale = live.reader.read(shell), scale * abs(shell.scale.x)
    natural = _natural(live.effect, values)
    if natural.height:
        height = (values.burst_height * natural.metre or natural.height) * scale
    else:
        height = max(z / math.cos(angle), 0.001)
        x -= height * math.sin(angle)
    degrees = math.degrees(math.remainder(angle, math.tau))
    seed = properties.settings_of(shell).seed
    return Cue(handles.frame_of(shell), pieces.effect_of(shell), x, degrees, depth, height, natural.size * scale, seed)


def outline(shell: Object) -> list[Vector]:
    """Points in the world around the burst, and at a described shell's mortar. A wide word is taken to be low."""
    live = runtime.live_of(shell)
    values = live.reader.read(shell)
    size, height, metre, is_from_the_ground = _natural(live.effect, values)
    height, radius = (values.burst_height * metre or height) if height else 0, size / (4 if is_from_the_ground else 2)
    tall = min(radius, 0.4 * values.launch_height or radius) if live.effect.can(features.PICTURE) else radius
    around = [(radius * x, 0, height + tall * z) for x, z in ((1, 0), (-1, 0), (0, 1), (0, -1))]
    return [shell.matrix_world @ Vector(point) for point in (*around, (0, 0, 0))]

"""Reads an effect's own shape, and those that it morphs to."""

import sys
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import Any

import bpy
from bpy.types import ID, Depsgraph, Object, Scene

from ...core.errors import HaloError, brief
from ...core.recent import Recent
from ...effects import features
from ...effects import shapes as declared
from ...pictures import cells
from ...shapes import built_in, picture
from ...shapes.chosen import Chosen, Target
from ...shapes.shape import Shape
from ...timeline.moment import Moment
from .. import datablocks, properties, working_space
from ..context import current_context, exists, paused
from ..sources import images, meshes, texts
from ..sources.source import Source, weighed
from . import dependencies, snapshots
from .models import FollowedModel
from .store import groups_of, models_of

NOTHING = Chosen()
_recent = Recent[Shape](4)  # so that an undo, or a second effect, need not read a shape again
SLOW = 200_000  # from this many particles on, matching says that it is at work


class ShapeSource(Source):
    def __init__(self) -> None:
        super().__init__()
        self._stamps: tuple[Hashable, ...] = ()  # of each shape: a model's session_uid, or else a tuple
        self._options: list[tuple[Any, ...]] = []  # of each shape to morph to
        self._models: dict[int, FollowedModel] = {}
        self._kept: dict[Hashable, Shape] = {}  # the other shapes, by their stamps
        self._lights_dark = True
        self._is_adjusted = False  # in a way that the moment does not show, since it was last followed
        self._is_inspected = False  # since then

    def prepare(self, obj: Object) -> None:
        self._link_models(obj)
        if self._models:
            with paused(), _evaluated(obj) as depsgraph:
                self.inspect(obj, obj, current_context().scene)
                self._follow_models(obj, depsgraph, properties.settings_of(obj).start_frame)

    def _link_models(self, obj: Object) -> None:
        """Also after any edit, as a model can gain a child, and a duplicate can come with a model of its own."""
        parts = {model: meshes.parts(model) for model in models_of(obj)}
        for model, its_parts in parts.items():
            dependencies.refuse_feedback(obj, model, its_parts)
        dependencies.keep(obj, list(dict.fromkeys(chain(*parts.values()))))
        self._models = {each.session_uid: self._models.get(each.session_uid) or FollowedModel(each) for each in parts}

    def inspect(self, obj: Object, evaluated: Object, scene: Scene) -> None:
        groups, settings = groups_of(obj), properties.settings_of(obj)
        self._lights_dark = not features.covers(settings.blend)
        self._stamps = tuple(self._stamp_of(each) for each in groups)
        self._link_models(obj)
        doubted = [each.past.doubt() for each in self._models.values()]
        targets = settings.morph_to if properties.can(obj, declared.MORPH) else ()
        options = [(each.spread_on, each.scale, each.thickness, each.spin) for each in targets]
        self._is_adjusted = self._is_adjusted or options != self._options or any(doubted)
        self._options, self._is_inspected = options, True

    def _stamp_of(self, shape: Any) -> Hashable:
        if shape.source == "BUILT_IN":
            return (shape.built_in,)
        if shape.source == "TEXT":
            return shape.text, shape.font and shape.font.session_uid
        if shape.source == "OBJECT" and shape.object:
            return shape.object.session_uid
        if shape.source == "PICTURE" and shape.picture:
            space = working_space.from_rec709()
            return images.stamp(shape.picture), self._lights_dark, space and space.freeze()
        raise HaloError(f"A shape has no {shape.source.lower()}. Choose one, or it may have been deleted.")

    def notice(self, obj: Object, changed: Mapping[int, Any]) -> bool:
        if not self._stamps:
            return False
        pictures = (each.picture.session_uid for each in groups_of(obj) if each.picture)
        noticed = [not exists(each.model) or each.notice(changed) for each in self._models.values()]
        return any(noticed) or any(uid in changed for uid in pictures)

    def follow(self, obj: Object, depsgraph: Depsgraph, start: float) -> bool:
        if self._is_inspected and not obj.library:  # only now, as a change that fails goes back to the old models
            snapshots.keep_only(obj, [each.model for each in self._models.values()])
        has_moved = self._follow_models(obj, depsgraph, start)
        is_adjusted, self._is_adjusted, self._is_inspected = self._is_adjusted, False, False
        return is_adjusted or has_moved

    def _follow_models(self, obj: Object, depsgraph: Depsgraph, start: float) -> bool:
        for each in self._models.values() if self._is_inspected else ():
            each.keep_snapshot(obj, depsgraph)
        moved = [each.follow(obj, depsgraph, start, self._lights_dark) for each in self._models.values()]
        return any(moved)

    def upstream(self, obj: Object) -> list[Object]:
        return [part for model in models_of(obj) for part in meshes.parts(model)]

    def own_blocks(self, obj: Object) -> list[ID]:
        return dependencies.own_blocks(obj)

    def stamp(self, obj: Object, moment: Moment) -> Hashable:
        if not self._stamps:
            return None
        if any(each.shape is None for each in self._models.values()):
            self.prepare(obj)
        return self._stamps, [each.shape for each in self._models.values()], [each[0] for each in self._options]

    def read(self, obj: Object, moment: Moment) -> Any:
        chosen = self.chosen(obj, moment)
        for each in self._models.values():
            each.look_back(obj, moment)
        return chosen

    def chosen(self, obj: Object, moment: Moment) -> Chosen:
        chosen: Chosen = super().read(obj, moment)
        for target, options in zip(chosen.targets, self._options, strict=True):
            target.scale, target.thickness, target.spin = options[1:]
        if chosen.own:
            chosen.own.part_for(moment.values.spread_on)
        return chosen

    def load(self, obj: Object, moment: Moment) -> Chosen:
        if not self._stamps:
            return NOTHING
        self._kept = {
            stamp: self._kept.get(stamp) or _recent.get(stamp, partial(_read, group, self._lights_dark))
            for stamp, group in zip(self._stamps, groups_of(obj), strict=True)
            if isinstance(stamp, tuple)
        }
        shapes: list[Any] = [
            self._models[each].shape if isinstance(each, int) else self._kept[each] for each in self._stamps
        ]
        own = shapes.pop(0) if properties.can(obj, declared.SHAPE) else None
        targets = (Target(shape, shape.part_for(each[0])) for shape, each in zip(shapes, self._options, strict=True))
        return Chosen(own, tuple(targets), _show_progress)

    def digest(self, obj: Object, moment: Moment) -> list[float]:
        chosen, numbers = self.chosen(obj, moment), []
        for shape in chosen.shapes:
            numbers += [] if shape.is_model else weighed(getattr(shape, "cells", shape.rest))
        numbers += [number for followed in self._models.values() for number in followed.digest]
        return numbers + [float(each) for part, *rest in self._options for each in (sum(part.encode()), *rest)]


@contextmanager
def _evaluated(obj: Object) -> Iterator[Depsgraph]:
    """A new effect is in no scene yet, and until it is, nothing has a hidden model evaluated."""
    context = current_context()
    is_outside = not obj.users_collection
    if is_outside:
        context.scene.collection.objects.link(obj)
    try:
        yield context.evaluated_depsgraph_get()
    finally:
        if is_outside:
            context.scene.collection.objects.unlink(obj)


def _read(shape: Any, lights_dark: bool) -> Shape:
    if shape.source == "BUILT_IN":
        maker = built_in.MAKERS.get(shape.built_in, _suzanne)
        return built_in.fitted(shape.built_in, *maker())
    is_text = shape.source == "TEXT"
    name = f"The text {brief(shape.text)}" if is_text else images.name_of(shape.picture)
    pixels = texts.picture(shape.text, shape.font) if is_text else images.picture(shape.picture)
    try:
        covers = is_text or not lights_dark
        lit = cells.cells(pixels, picture.COLUMNS, light_dark_shapes=lights_dark, covers=covers, brighten=True)
    except HaloError as error:
        raise HaloError(f"{name}: {error}.") from None
    working_space.pixels_to_scene(lit)
    return picture.PictureShape(name, lit, has_colors=not is_text)


def _suzanne() -> built_in.Parts:
    import bmesh

    with datablocks.temporary():
        mesh, editable = bpy.data.meshes.new("Suzanne"), bmesh.new()
        bmesh.ops.create_monkey(editable)
        bmesh.ops.subdivide_edges(editable, edges=editable.edges[:], smooth=0.8, cuts=2, use_grid_fill=True)
        editable.to_mesh(mesh)
        editable.free()
        return meshes.read_mesh(mesh)[:3]


def _show_progress(count: int, share: float) -> None:
    """At the pointer, and for a long wait in the terminal too."""
    if count >= SLOW and share == 0:
        print(f"Halo FX: Matching {count:,} particles to their next shape.", file=sys.stderr)
    if not (bpy.app.background or bpy.app.is_job_running("RENDER")):
        window_manager = current_context().window_manager
        if share == 0:
            window_manager.progress_begin(0, 1)
        window_manager.progress_end() if share == 1 else window_manager.progress_update(share)

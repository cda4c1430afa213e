"""Bakes an effect, in steps. The effect changes only once all of its frames are there."""

import math
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
from bpy.types import NodesModifier, Object, Scene

from ...core.errors import HaloError
from ...timeline.moment import Moment
from .. import compat, data_images, runtime
from ..authoring import keys
from ..context import current_context, paused
from ..nodes import display, modifiers
from ..particles.live import LiveParticles
from . import bake_modifier, bake_node, bake_record, baked, size, uniform_curves
from .frame_store import FrameStore

MAX_PACKED = 8_000_000_000
MARGIN = 1  # frames on either side, for motion blur


class Baking:
    """Stores an effect's uniforms, which is all that one without geometry of its own needs."""

    def __init__(self, obj: Object, scene: Scene) -> None:
        self._live, self._scene = runtime.live_of(obj), scene
        if obj.library or obj.override_library:
            raise HaloError(f"{obj.name!r} is linked from another file. Bake it there.")
        if not obj.evaluated_get(current_context().evaluated_depsgraph_get()).is_evaluated:
            raise HaloError(
                f"{obj.name!r} is disabled in the viewport or not in this scene, so Blender cannot bake it."
            )
        if self._live.error:
            raise HaloError(f"{obj.name}: {self._live.error}")
        shot = keys.scene_frames(scene)
        self._span = range(math.floor(shot[0]) - MARGIN, math.ceil(shot[-1]) + MARGIN + 1)
        self._moments: dict[float, Moment] = {}
        self._plan(self._span, once=0, each_frame=100)

    def _plan(self, frames: range, once: int, each_frame: int) -> None:
        """`once` and `each_frame` are in bytes."""
        self._frames, self._pieces = frames, size.in_pieces(frames, each_frame)
        self.size, self.frames = once * len(self._pieces) + each_frame * len(frames), len(frames)

    def steps(self) -> Iterator[int]:
        """Does the work, and yields the number of frames done in each step. Closing it early changes nothing."""
        try:
            for piece in self._pieces:
                with runtime.delivering([self._live], self._note):
                    self._record(piece)
                yield len(piece)
            with paused():
                self._install()
        finally:
            self._live.redraw()

    def _note(self, moment: Moment) -> None:
        if moment.frame in self._frames:
            self._moments[moment.frame] = moment

    def _record(self, frames: range) -> None:
        with keys.visiting(self._scene, still=False) as visit:
            visit(frames[0] - 1)
            for frame in frames:
                visit(frame)
                self._on_frame(frame)

    def _on_frame(self, frame: int) -> None: ...

    def _add_modifier(self) -> Any:
        return bake_modifier.add(self._live.obj, bake_modifier.shared_group())

    def _load(self, modifier: NodesModifier) -> None:
        """Give the new modifier its geometry."""

    def _install(self) -> None:
        live, obj = self._live, self._live.obj
        old, modifier = modifiers.find(obj, bake_modifier.MARK), self._add_modifier()
        try:
            inputs = {bake_modifier.FIRST: float(self._span[0]), bake_modifier.LAST: float(self._span[-1])}
            modifiers.update(modifier, inputs | {bake_modifier.STATE: int(live.SHOWN)})
            self._load(modifier)
        except BaseException:
            baked.remove_modifier(modifier)
            raise
        if old:
            baked.remove_modifier(old)
        modifier.name = "Halo FX Bake"
        uniforms = [live.uniforms(self._moments[frame]) for frame in self._frames]
        uniform_curves.remove(obj)
        uniform_curves.write(obj, self._frames, uniforms)
        bake_record.write(live.bake_inputs(self._scene, live.reader.now()), self._span, self._moments, uniforms[0])
        data_images.pack_all()
        live.show(display.State.BAKED)


class ParticleBaking(Baking):
    """Stores the geometry too."""

    def __init__(self, live: LiveParticles, scene: Scene, folder: Path | None) -> None:
        super().__init__(live.obj, scene)
        if scene.render.frame_map_old != scene.render.frame_map_new:
            raise HaloError("Blender's Bake node does not follow time stretching. Turn it off while you bake.")
        self._particles, self._folder, moment, frames = live, folder, live.reader.now(), self._span
        if alive := live.frames_alive(moment):  # from an empty frame to an empty frame
            ends = math.floor(alive[0]) - 1, math.ceil(alive[1]) + 1
            first, last = (min(max(frame, frames[0]), frames[-1]) for frame in ends)
            frames = range(first, last + 1)
        self._plan(frames, *size.of_data(live.whole_data(moment)))
        if folder is None and self.size > MAX_PACKED:
            needed, most = size.in_words(self.size), size.in_words(MAX_PACKED)
            raise HaloError(f"The bake would be about {needed}; at most {most} can be packed. Bake to a folder.")

    def _load(self, modifier: NodesModifier) -> None:
        modifiers.update(modifier, {bake_modifier.HAS_GEOMETRY: True})


class BakeNodeBaking(ParticleBaking):
    def steps(self) -> Iterator[int]:
        parent, is_done = self._folder or Path(tempfile.gettempdir()), False
        size.require_room(parent, self.size)
        self._home = parent / f"{bpy.path.clean_name(self._live.obj.name)}-{os.urandom(4).hex()}"
        try:
            yield from super().steps()
            is_done = True
        except OSError as error:
            raise HaloError(f"{self._home}: {error.strerror or error}.") from None
        finally:
            if not (is_done and self._folder):
                shutil.rmtree(self._home, ignore_errors=True)

    def _record(self, frames: range) -> None:
        bake_node.record(self._live.obj, frames, self._home)

    def _load(self, modifier: NodesModifier) -> None:
        super()._load(modifier)
        bake_node.load(modifier, self._frames, self._home, pack=self._folder is None)


class FrameStoreBaking(ParticleBaking):
    def __init__(self, live: LiveParticles, scene: Scene) -> None:
        super().__init__(live, scene, None)
        self._store = FrameStore(self._frames)

    def _on_frame(self, frame: int) -> None:
        data: Any = self._live.obj.data
        if not self._live.error and self._particles.is_alive(self._moments[frame]):
            self._store.add(frame, data)

    def _add_modifier(self) -> Any:
        self._particles.whole_data(self._moments[self._frames[0]])
        return self._store.install(self._live.obj)


def plan(obj: Object, scene: Scene, folder: Path | None = None) -> Baking:
    """With no folder, the bake is packed into the .blend."""
    live = runtime.live_of(obj)
    if not isinstance(live, LiveParticles):
        return Baking(obj, scene)
    return BakeNodeBaking(live, scene, folder) if folder or compat.READS_PACKED_BAKES else FrameStoreBaking(live, scene)

"""The state of the Play tool while it is active. With Record off, it leaves no trace in the scene."""

import time
from typing import Any

import bpy
from bpy.types import Depsgraph, Object, Scene
from mathutils import Vector

from ...effects import features
from ...effects.pyro.plan import burst_height
from .. import properties, runtime
from ..authoring import create, keys
from ..context import exists, fps_of
from ..guards.housekeeping import TRIAL
from ..live import LiveEffect
from . import zones
from .parting import Parting
from .preview import Preview

SETTLING = 4.0  # seconds for which a released halo keeps moving while the timeline stands still
LONGEST_STEP = 0.1  # seconds; a stall in the window should not make effects leap


class Session:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.hovered = scene, None
        self.is_recording = False
        self.has_recorded = False  # something that needs an undo step
        self._previewing: dict[int, LiveEffect] = {}  # by session_uid
        self._zones, self.parting = zones.Zones(), Parting(scene)
        self._frame, self._ticked = scene.frame_current_final, time.monotonic()

    def zones(self, depsgraph: Depsgraph) -> zones.Zones:
        self._zones.follow(depsgraph)
        return self._zones

    def _preview(self, obj: Object, seconds: float) -> tuple[Preview, float]:
        """The object's preview, which is to run for some seconds more; and the frame that it has reached."""
        live = self._previewing[obj.session_uid] = runtime.live_of(obj)
        live.preview = preview = live.preview or Preview()
        frame = self.scene.frame_current_final + preview.lead
        preview.until = max(preview.until, frame + seconds * fps_of(self.scene))
        live.redraw()
        return preview, frame

    def hover(self, halo: Object | None) -> None:
        if halo != self.hovered:
            for each in (self.hovered, halo):
                if each is not None and exists(each):
                    preview, frame = self._preview(each, SETTLING)
                    preview.flip(frame)
            self.hovered = halo

    def hit(self, obj: Object, point: Vector, face: int, depsgraph: Depsgraph, keep: bool) -> None:
        ripple: Any = runtime.live_of(obj)
        place = ripple.place_of(point, face, depsgraph)
        preview, frame = self._preview(obj, properties.settings_of(obj).life)
        if keep:
            ripple.add_hit(place, self.scene.frame_current_final)
            preview.lead, self.has_recorded = 0.0, True
        else:
            preview.hits.append((*place[:], frame, 1, 1))

    def burst(self, firework: Object, point: Vector, keep: bool) -> None:
        collection = next((each for each in firework.users_collection if each.is_editable), self.scene.collection)
        changes = {
            runtime.live_of(firework).effect.cue: self.scene.frame_current_final,
            "seed": len(bpy.data.objects) + self.scene.frame_current % 9973,
        }
        shell = create.duplicate(firework, changes, collection)
        shell.animation_data_clear()
        placed = firework.matrix_world.copy()
        rise = Vector((0, 0, burst_height(runtime.live_of(firework).reader.read(firework))))
        placed.translation = point - placed.to_3x3() @ rise
        shell.parent, shell.matrix_world = None, placed
        live: Any = runtime.live_of(shell)
        self._preview(shell, live.effect.lifespan(live.reader.read(shell))[1])
        if keep:
            self.has_recorded = True
        else:
            shell[TRIAL], shell.hide_render, shell.hide_select = True, True, True

    def follow_timeline(self, is_playing: bool) -> None:
        """Called on every change of frame. A jump, or playback wrapping round, starts a new pass."""
        frame, before = self.scene.frame_current_final, self._frame
        self._frame = frame
        if frame < before or (frame != before and not is_playing):
            self.end_pass(before + 1)
        self.parting.note()

    def end_pass(self, frame: float, keeps_parting: bool = True) -> None:
        """Keep what is being recorded, and start afresh with the pointer where it is."""
        hovered, self.hovered = self.hovered, None
        self.parting.end_pass(frame if self.is_recording else None, keeps_parting)
        try:
            for live in list(self._previewing.values()):
                flips = live.preview.flips if live.preview and self.is_recording else []
                if flips and exists(live.obj):
                    closed = [*flips, max(frame, flips[-1] + 1)] if len(flips) % 2 else flips
                    keys.write_switch(live.obj, "hover", [(at, float(not n % 2)) for n, at in enumerate(closed)])
                    self.has_recorded = True
        finally:
            for live in list(self._previewing.values()):
                self._drop(live)
        self.hover(hovered)

    def tick(self, is_playing: bool) -> bool:
        """Move the effects on if the timeline does not. Returns whether anything still moves."""
        now, was = time.monotonic(), self._ticked
        self._ticked, frames = now, 0.0 if is_playing else min(now - was, LONGEST_STEP) * fps_of(self.scene)
        self.has_recorded |= self.parting.write_keys(is_over=False)
        moving = self.parting.tick(frames, self.is_recording)
        for live in list(self._previewing.values()):
            preview = live.preview
            if preview is None or not exists(live.obj):
                self._drop(live)
            elif preview.is_hovered or self.scene.frame_current_final + preview.lead < preview.until:
                moving = True
                if not is_playing:
                    preview.lead += frames
                    live.redraw()
            elif not live.effect.can(features.HOVER):  # a halo stays as it is, as going back would be a jump
                self._drop(live)
        return moving

    def _drop(self, live: LiveEffect) -> None:
        self._previewing = {uid: each for uid, each in self._previewing.items() if each is not live}
        parting, live.preview = live.preview and live.preview.parting, None
        if parting:
            live.preview = Preview()
            live.preview.parting = parting
        if exists(live.obj):
            if TRIAL in live.obj:
                create.remove([live.obj])
            else:
                live.redraw()

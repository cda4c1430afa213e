"""One spell of playing with the pointer. Unless a take is being recorded, it leaves no trace in the scene."""

import time
from typing import Any

import bpy
import numpy as np

from .. import properties, runtime
from ..authoring import create, keys
from ..guards.housekeeping import TRIAL
from ..ripples import hits, rest
from . import zones
from .rehearsal import Rehearsal

SETTLING = 4.0  # seconds for which a released halo keeps moving while the timeline stands still
LONGEST_STEP = 0.1  # seconds; a stall in the window should not make effects leap


class Session:
    def __init__(self, scene: Any) -> None:
        self.scene, self.hovered = scene, None
        self.is_recording = False  # a take is running
        self.has_recorded = False  # and has something in it
        self._rehearsing: dict[int, Any] = {}  # lives, by session_uid
        self._zones = zones.Zones()
        self._frame, self._ticked = scene.frame_current_final, time.monotonic()

    def zones(self, depsgraph: Any) -> zones.Zones:
        self._zones.follow(depsgraph)
        return self._zones

    def _rehearse(self, obj: Any, seconds: float) -> tuple[Rehearsal, float]:
        """The object's rehearsal, which is to run for some seconds more; and the frame that it has reached."""
        live = self._rehearsing[obj.session_uid] = runtime.live_of(obj)
        live.rehearsal = rehearsal = live.rehearsal or Rehearsal()
        frame = self.scene.frame_current_final + rehearsal.lead
        rehearsal.until = max(rehearsal.until, frame + seconds * runtime.fps_of(self.scene))
        runtime.redraw(live)
        return rehearsal, frame

    def hover(self, halo: Any) -> None:
        if halo != self.hovered:
            for each in (self.hovered, halo):
                if each is not None and runtime.exists(each):
                    rehearsal, frame = self._rehearse(each, SETTLING)
                    rehearsal.flip(frame)
            self.hovered = halo

    def hit(self, obj: Any, point: Any, face: int, depsgraph: Any, keep: bool) -> None:
        evaluated = obj.evaluated_get(depsgraph)
        place = rest.place_of(evaluated, face, evaluated.matrix_world.inverted_safe() @ point)
        rehearsal, frame = self._rehearse(obj, properties.settings_of(obj).life)
        if keep:
            with hits.editing(obj) as listed:
                hits.append(listed, [(*place[:], self.scene.frame_current_final, 1, 1)])
            rehearsal.lead, self.has_recorded = 0.0, True
        else:
            source: Any = runtime.live_of(obj).source
            source.rehearsed = np.vstack([source.rehearsed, np.array([*place[:], frame, 1, 1], np.float32)])

    def burst(self, firework: Any, point: Any, keep: bool) -> None:
        collection = next((each for each in firework.users_collection if each.is_editable), self.scene.collection)
        changes = {
            "burst_frame": self.scene.frame_current_final,
            "seed": len(bpy.data.objects) + self.scene.frame_current % 9973,
        }
        shell = create.duplicate(firework, changes, collection)
        shell.animation_data_clear()
        placed = firework.matrix_world.copy()
        placed.translation = point
        shell.parent, shell.matrix_world = None, placed
        live: Any = runtime.live_of(shell)
        self._rehearse(shell, live.effect.lifespan(live.read(shell))[1])
        if keep:
            self.has_recorded = True
        else:
            shell[TRIAL], shell.hide_render, shell.hide_select = True, True, True

    def follow_timeline(self, is_playing: bool) -> None:
        """Called on every change of frame. Where time does not simply go on, a new pass begins."""
        frame, before = self.scene.frame_current_final, self._frame
        self._frame = frame
        if frame < before or (frame != before and not is_playing):
            self.end_pass(before + 1)

    def end_pass(self, frame: float) -> None:
        """Key what was performed, if it is a take, and start afresh with the pointer where it is."""
        hovered, self.hovered = self.hovered, None
        try:
            for live in list(self._rehearsing.values()):
                flips = live.rehearsal.flips if live.rehearsal and self.is_recording else []
                if flips and runtime.exists(live.obj):
                    closed = [*flips, max(frame, flips[-1] + 1)] if live.rehearsal.is_hovered else flips
                    keys.write_switch(live.obj, "hover", [(at, float(not n % 2)) for n, at in enumerate(closed)])
                    self.has_recorded = True
        finally:
            for live in list(self._rehearsing.values()):
                self._drop(live)
        self.hover(hovered)

    def tick(self, is_playing: bool) -> bool:
        """Move the effects on if the timeline does not. Returns whether anything still moves."""
        now, was = time.monotonic(), self._ticked
        self._ticked, moving = now, False
        for live in list(self._rehearsing.values()):
            rehearsal = live.rehearsal
            if rehearsal is None or not runtime.exists(live.obj):
                self._drop(live)
            elif rehearsal.is_hovered or self.scene.frame_current_final + rehearsal.lead < rehearsal.until:
                moving = True
                if not is_playing:
                    rehearsal.lead += min(now - was, LONGEST_STEP) * runtime.fps_of(self.scene)
                    runtime.redraw(live)
            elif not live.is_halo:  # a halo stays as it is, as going back would be a jump
                self._drop(live)
        return moving

    def _drop(self, live: Any) -> None:
        self._rehearsing = {uid: each for uid, each in self._rehearsing.items() if each is not live}
        live.rehearsal = None
        if hasattr(live.source, "rehearsed"):
            live.source.rehearsed = live.source.rehearsed[:0]
        if runtime.exists(live.obj):
            if TRIAL in live.obj:
                create.remove(live.obj)
            else:
                runtime.redraw(live)

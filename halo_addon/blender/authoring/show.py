"""Lays out a show: works out its cues from a cue sheet, a sound or an interval, and makes a shell for each."""

import math
import os
from collections.abc import Mapping, Sequence
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.errors import HaloError, brief
from ...core.settings import LAST_FRAME, find
from ...effects import features, shows
from ...effects.common import SEED
from ...effects.directing import pacing, repertoire, sheet
from ...effects.directing.cues import SMALL_SKY, TRUE_SKY, ClearSky, Cue, Sky
from ...effects.directing.director import Director
from ...effects.pyro import description
from .. import datablocks, paths, runtime
from ..context import current_context, fps_of
from ..shows import handle as handles
from ..shows import music, pieces, placing, timeline
from ..shows.placing import Placer
from . import create, sound

Plan = Mapping[str, Any]  # the values of shows.OPTIONS


def lay_out(
    sources: object, sound_file: PathLike[str] | str | None, options: Mapping[str, Any], settings: Mapping[str, Any]
) -> list[Any]:
    scene, plan, shelf = current_context().scene, shows.plan(options), pieces.Shelf()
    description.palette(plan["palette"])
    effects, listed = _read(sources, shelf, scene, plan)
    track = paths.existing_file(sound_file) if sound_file else None
    sky = Sky.of(plan["width"], plan["height"], _usual_height(listed, shelf))
    placer = Placer(shelf, sky, settings)
    cues = _Cueing(scene, plan, shelf, placer, sky).cues(effects, listed, track)
    if len(cues) > shows.MAX_SHELLS or cues[-1].frame > LAST_FRAME:
        raise HaloError(f"A show may have at most {shows.MAX_SHELLS:,} shells, and must end by frame {LAST_FRAME:,}.")
    used = {shelf.piece(effect).preset.effect for effect in {cue.effect for cue in cues}}
    for name in settings:
        find([*shows.OPTIONS, *(setting for effect in used for setting in effect.settings)], name)
    with datablocks.all_or_nothing():
        collection, handle = bpy.data.collections.new("Firework Show"), handles.new(sky, plan)
        collection.objects.link(handle)
        seeds = ((plan["seed"] + number) % int(SEED.high) for number in range(len(cues)))
        cues = [cue._replace(seed=seed) if cue.seed is None else cue for cue, seed in zip(cues, seeds, strict=True)]
        shells = [placer.add(cue, handle, collection) for cue in cues]
        handles.hand_on(handle, shells)
        timeline.sync(handle, shells)
        scene.collection.children.link(collection)
        if track:
            music.attach(handle, scene, track)
    return shells


def last_frame(scene: Scene, shells: Sequence[Any]) -> int:
    """The frame by which every shell has burnt out."""

    def end(shell: Object) -> float:
        live = runtime.live_of(shell)
        moment = live.reader.now()
        if handles.find(shell):  # a show ends soon after its last spark, and does not wait for the smoke to clear
            return moment.start + (placing.seconds_burning(live.effect, moment.values) + 1) * moment.fps
        assert live.effect.lifespan
        return moment.start + live.effect.lifespan(moment.values)[1] * moment.fps

    return int(max(map(end, shells))) + 1


def _read(sources: Any, shelf: pieces.Shelf, scene: Scene, plan: Plan) -> tuple[list[str], list[Cue]]:
    """The effects that are to be timed, and the cues of any sheets."""
    effects, listed = list[str](), list[Cue]()
    if not isinstance(sources, str | os.PathLike | Sequence | None):
        raise HaloError(f"A show is made of descriptions, presets and files, not {brief(sources)}.")
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources or ():
        path = paths.absolute(source) if isinstance(source, str | os.PathLike) else None
        if path and os.path.isdir(path):  # noqa: PTH112  Path.is_dir raises on a long description
            effects += map(str, pieces.pictures_in(path))
        elif path and path.suffix.lower() in sheet.SUFFIXES:
            listed += _read_sheet(paths.existing_file(path), shelf, scene, plan["encoding"])
        else:
            effects.append(_effect(source, shelf))
    if effects and listed:
        raise HaloError("A cue sheet says what bursts when, so it takes no other shells beside it. Add them to it.")
    return effects, listed


def _effect(source: object, shelf: pieces.Shelf) -> str:
    try:
        return shelf.effect(source)
    except HaloError as error:
        if str(error).startswith("Unknown word") and " " not in str(source):
            raise HaloError(f"{error} There is no folder {brief(source)} either.") from None
        raise


def _read_sheet(path: Path, shelf: pieces.Shelf, scene: Scene, encoding: str) -> list[Cue]:
    @cache
    def effect_of(cell: str) -> str:
        """A picture or a text is tried out, so that what is wrong with it is told with its line."""
        piece = shelf.piece(effect := shelf.effect(cell, path.parent))
        if piece.preset.effect.can(features.PICTURE):
            with datablocks.temporary():
                create.remove([create.add(piece.preset, piece.settings | {"columns": 8})])
        return effect

    return sheet.read(path, scene.frame_start, fps_of(scene), effect_of, encoding)


def _usual_height(listed: Sequence[Cue], shelf: pieces.Shelf) -> float:
    """A sheet of described shells is at true scale, and any other is as wide as its positions."""
    if any(shelf.piece(effect).is_described for effect in {cue.effect for cue in listed}):
        return TRUE_SKY
    return max([SMALL_SKY, *(abs(cue.position) for cue in listed)])


class _Cueing:
    def __init__(self, scene: Scene, plan: Plan, shelf: pieces.Shelf, placer: Placer, sky: Sky) -> None:
        self.scene, self.plan, self.shelf, self.fps, self.measure = scene, plan, shelf, fps_of(scene), placer.measure
        self.director = Director(sky, placer.measure, self.fps, plan["seed"])

    def cues(self, effects: list[str], listed: list[Cue], track: Path | None) -> list[Cue]:
        plan = self.plan
        highlights, closing = self._highlights()
        if listed:
            if track:
                sound.samples(track)  # so that a file that is no sound is refused
            cues = self._cleared(listed, highlights)
        elif self._builds(effects, track):
            cues = self._directed(effects, highlights, track)
        else:
            effects = effects or repertoire.assortment()
            frames = self._frames(len(effects), track)[:: plan["every"]][: plan["shells"] or None]
            in_turn = self.director.in_turn(frames, effects, np.random.default_rng(plan["seed"]).uniform)
            cues = self._cleared(in_turn, highlights)
        for cue in closing:
            ends = [end for _, end in ClearSky(cues, self.measure, self.fps).spans]
            cues.append(cue._replace(frame=math.ceil(max(ends))))
        return sorted(cues, key=lambda cue: cue.frame)

    def _highlights(self) -> tuple[list[Cue], list[Cue]]:
        """Those whose frames are known, and those that close the show."""
        plan, director = self.plan, self.director
        cues = director.countdown(plan["countdown"], plan["countdown_from"]) if plan["countdown"] else []
        asked = [director.word(plan["word_frame"] or plan["countdown"], plan["word"])] if plan["word"].strip() else []
        if plan["logo"]:
            if not pieces.is_picture(Path(plan["logo"])):
                raise HaloError(f"'logo' must be a picture or an SVG file, not {brief(plan['logo'])}.")
            asked.append(director.logo(plan["logo_frame"], self.shelf.effect(Path(plan["logo"]))))
        return [*cues, *(cue for cue in asked if cue.frame)], [cue for cue in asked if not cue.frame]

    def _cleared(self, cues: Sequence[Cue], highlights: Sequence[Cue]) -> list[Cue]:
        clear = ClearSky(highlights, self.measure, self.fps)
        return [*highlights, *(cue for cue in cues if clear.allows(cue.frame, cue.effect))]

    def _builds(self, effects: Sequence[str], track: Path | None) -> bool:
        plan = self.plan
        if plan["timing"] not in ("AUTO", "ACCENTS") or plan["every"] > 1:
            return False
        is_even = effects or plan["shells"] or plan["interval"] != find(shows.OPTIONS, "interval").default
        return bool(track or plan["seconds"] or plan["timing"] == "ACCENTS" or not is_even)

    def _beats(self, track: Path | None) -> list[pacing.Beat]:
        timing = self.plan["timing"]
        if track:
            return music.beats_in_scene(self.scene, track, self.plan["tempo"], accents=timing == "ACCENTS")
        if timing != "AUTO":
            raise HaloError(f"Bursting on {timing.lower()} needs a sound file.")
        last = self.scene.frame_start + max(self.plan["seconds"] or shows.USUAL_SECONDS, shows.LEAD_IN + 0.5) * self.fps
        return pacing.imagined(self._first_frame(), last, self.fps)

    def _first_frame(self) -> int:
        return self.scene.frame_start + round(shows.LEAD_IN * self.fps)

    def _frames(self, kinds: int, track: Path | None) -> list[float]:
        plan = self.plan
        if plan["timing"] == "MARKERS":
            if not self.scene.timeline_markers:
                raise HaloError("The timeline has no markers to burst on.")
            return sorted(marker.frame for marker in self.scene.timeline_markers)
        if plan["timing"] in ("BEATS", "ACCENTS") or (plan["timing"] == "AUTO" and track):
            return [beat.frame for beat in self._beats(track)]
        count = (plan["shells"] or kinds) * plan["every"]
        return [self._first_frame() + round(number * plan["interval"] * self.fps) for number in range(count)]

    def _directed(self, effects: Sequence[str], highlights: list[Cue], track: Path | None) -> list[Cue]:
        """Pictures among the effects are spread over the show, and get clear sky too."""
        beats, plan = self._beats(track), self.plan
        volleys, dark = pacing.pace(beats, self.fps, plan["finale"])
        pictures = [effect for effect in effects if self.measure(effect).is_picture]
        taken = ClearSky(highlights, self.measure, self.fps)
        free = [beat.frame for beat in beats if not (dark and beat.frame >= dark[0])] or [beats[0].frame]
        for number, picture in enumerate(pictures):
            wanted = free[(2 * number + 1) * len(free) // (2 * len(pictures))]
            frame = min(free, key=lambda frame: (not taken.allows(frame, picture), abs(frame - wanted)))
            highlights = [*highlights, Cue(frame, picture)]
            taken.spans.append((frame, taken.end(frame, picture)))
        if plan["countdown"]:  # it ends on a bang, as soon as the sky is free
            zero = math.ceil(max(end for first, end in taken.spans if first <= plan["countdown"]))
            zero = max(zero, plan["countdown"])
            others = [volley for volley in volleys if abs(volley.frame - zero) > 0.4 * self.fps]
            volleys = sorted([*others, *pacing.salvo(zero, 0)], key=lambda volley: volley.frame)
        taken.spans += [dark] if dark else []
        shells = [effect for effect in effects if effect not in pictures]
        total = plan["shells"] and max(plan["shells"] - len(highlights), 1)
        return [*highlights, *self.director.fire(volleys, shells, taken, total)]

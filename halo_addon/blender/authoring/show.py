"""Lays out a show: shells across the sky, each bursting on its own cue."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...arrays import GOLDEN
from ...core.errors import HaloError
from ...core.settings import LAST_FRAME, find
from ...effects import features, shows
from ...effects.presets import Preset
from ...sound.beats import beats
from .. import datablocks, paths, runtime
from ..context import current_context, fps_of
from . import create, library, sound

PICTURE_TYPES = frozenset(bpy.path.extensions_image) | {".svg"}  # pyright: ignore

Shell = tuple[Preset, dict[str, Any]]


def lay_out(
    sources: object, sound_file: PathLike[str] | str | None, options: Mapping[str, Any], settings: Mapping[str, Any]
) -> list[Any]:
    scene = current_context().scene
    plan, shells = shows.plan(options), _shells(sources)
    for name in settings:
        find([*shows.OPTIONS, *(setting for preset, _ in shells for setting in preset.effect.settings)], name)
    track = paths.existing_file(sound_file) if sound_file else None
    playing_from = sound.strip_start(scene, track) if track else None
    frames = _cues(scene, plan, len(shells), track, scene.frame_start if playing_from is None else playing_from)
    random, made = np.random.default_rng(plan["seed"]), []
    first_place = random.random()
    with datablocks.all_or_nothing():
        collection, originals = bpy.data.collections.new("Firework Show"), {}
        for number, frame in enumerate(frames):
            preset, own = shells[number % len(shells)]
            height = plan["height"] * random.uniform(0.7, 1.2)
            given = own | {name: value for name, value in settings.items() if preset.effect.accepts(name)}
            cued = {
                preset.effect.cue: frame,
                "seed": plan["seed"] + number,
                "launch_height": given.get("launch_height", height),
            }
            if original := originals.get(number % len(shells)):
                shell = create.duplicate(original, cued, collection)
            else:
                shell = originals[number] = create.add(preset, given | cued, collection)
            # Golden-ratio steps put each burst well away from the few before it.
            across = (first_place - number * GOLDEN) % 1 - 0.5 if len(frames) > 1 else 0.0
            shell.location = across * plan["width"], random.uniform(-0.08, 0.08) * plan["width"], height
            made.append(shell)
        scene.collection.children.link(collection)
        if track and playing_from is None:
            sound.play_in_scene(scene, track, scene.frame_start)
    return made


def last_frame(scene: Scene, shells: Sequence[Any]) -> int:
    """The frame by which every shell has burnt out."""

    def end(shell: Object) -> float:
        live = runtime.live_of(shell)
        moment = live.reader.now()
        assert live.effect.lifespan
        return moment.start + live.effect.lifespan(moment.values)[1] * moment.fps

    return int(max(map(end, shells))) + 1


def _shells(sources: Any) -> list[Shell]:
    found: list[Shell] = []
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources or shows.CLASSICS:
        path = paths.absolute(source)
        if path.is_dir():
            pictures = [file for file in path.iterdir() if _is_picture(file) and not file.name.startswith(".")]
            if not pictures:
                raise HaloError(f"{path}: The folder holds no pictures.")
            found += [_picture_shell(file) for file in sorted(pictures, key=_as_people_count)]
        elif _is_picture(path):
            found.append(_picture_shell(path))
        elif (preset := library.load(source)).effect.can(features.SHELL):
            found.append((preset, {}))
        else:
            raise HaloError(f"A show is made of fireworks, and {str(source)!r} is not one.")
    return found


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_TYPES


def _picture_shell(path: Path) -> Shell:
    return replace(library.load("firework/picture"), name=path.stem), {"picture": path}


def _as_people_count(path: Path) -> list[Any]:
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", path.name.lower()))]


def _cues(scene: Scene, plan: Mapping[str, Any], kinds: int, track: Path | None, track_start: float) -> Sequence[float]:
    fps, timing = fps_of(scene), plan["timing"]
    if timing == "MARKERS":
        frames = sorted(marker.frame for marker in scene.timeline_markers)
        if not frames:
            raise HaloError("The timeline has no markers to burst on.")
    elif timing == "BEATS" or (timing == "AUTO" and track):
        if track is None:
            raise HaloError("Bursting on beats needs a sound file.")
        frames = np.round(track_start + beats(sound.samples(track)) * fps).tolist()
        if not frames:
            raise HaloError(f"{track}: No beats can be heard in it.")
    else:
        first = scene.frame_start + round(shows.LEAD_IN * fps)
        frames = [
            first + round(number * plan["interval"] * fps)
            for number in range((plan["shells"] or kinds) * plan["every"])
        ]
    frames = frames[:: plan["every"]][: plan["shells"] or None]
    if len(frames) > shows.MAX_SHELLS or frames[-1] > LAST_FRAME:
        raise HaloError(f"A show may have at most {shows.MAX_SHELLS:,} shells, and must end by frame {LAST_FRAME:,}.")
    return frames

"""What a cue's effect stands for: a preset, with the settings that make it that effect."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from bpy.types import Object

from ...core.errors import HaloError, brief
from ...effects import features
from ...effects.directing.cues import COUNT, TEXT
from ...effects.presets import Preset
from ...effects.pyro import description
from .. import paths, properties
from ..authoring import library

SOURCE = "halo_fx_source"  # on a shell whose settings do not say what its cue's effect was
OWN_CONTENT = "halo_fx_own_content"  # on a shell: the words or the picture that came with its preset
# A countdown's numeral is gone within a second.
_NUMERAL = {"climb_time": 0.6, "spread_time": 0.22, "hold_time": 0.42, "fade_time": 0.3, "gradient": "#FFB040"}
_USUAL = {"shell": "firework/peony", "model": "firework/model", "picture": "firework/picture"}


class Piece(NamedTuple):
    preset: Preset
    settings: dict[str, Any]
    source: str = ""  # for SOURCE

    @property
    def is_described(self) -> bool:
        return self.preset.effect.accepts("description")


class Shelf:
    """Reads each preset once."""

    def __init__(self) -> None:
        self._ids = {name.lower(): name for name in library.catalogue()}
        self._presets: dict[str, Preset] = {}

    def effect(self, source: object, folder: Path | None = None) -> str:
        """A source as a cue holds it, checked. A relative path starts from `folder`."""
        if not isinstance(source, str | os.PathLike):
            raise HaloError(f"A show is made of descriptions, presets and files, not {brief(source)}.")
        text = os.fspath(source).strip()
        if said := re.fullmatch(rf"({TEXT[:-1]}|{COUNT[:-1]})\s*:(.*)", text, re.IGNORECASE | re.DOTALL):
            if not said[2].strip():
                raise HaloError(f"{brief(text)} has no words to write.")
            effect = f"{said[1].lower()}: {said[2].strip()}"
        elif text.lower() in self._ids:
            effect = self._ids[text.lower()]
        elif isinstance(source, os.PathLike) or Path(text).suffix.lower() in (*paths.PICTURE_TYPES, ".json"):
            effect = str(paths.existing_file(folder / text.replace("\\", "/") if folder else text))
        else:
            effect = " ".join(text.split())
        self.piece(effect)
        return effect

    def piece(self, effect: str) -> Piece:
        if effect.startswith((TEXT, COUNT)):
            kind, words = effect.split(" ", 1)
            preset, is_count = replace(self._preset("firework/word"), name=words[:40]), kind == COUNT
            return Piece(preset, {"text": words, **(_NUMERAL if is_count else {})}, COUNT * is_count)
        if is_picture(path := Path(effect)):
            return Piece(replace(self._preset("firework/picture"), name=path.stem), {"picture": effect})
        if effect.lower() in self._ids or path.is_absolute() or effect.lower().startswith("firework/"):
            if not (preset := self._preset(effect)).effect.can(features.SHELL):
                raise HaloError(f"A show is made of fireworks, and {effect!r} is not one.")
            return Piece(preset, {}, effect)
        description.parse(effect)
        return Piece(self._preset("firework/described"), {"description": effect})

    def _preset(self, name: str) -> Preset:
        if name not in self._presets:
            self._presets[name] = library.load(name)
        return self._presets[name]


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in paths.PICTURE_TYPES


def pictures_in(folder: Path) -> list[Path]:
    pictures = [file for file in folder.iterdir() if is_picture(file) and not file.name.startswith(".")]
    if not pictures:
        raise HaloError(f"{folder}: The folder holds no pictures.")
    return sorted(pictures, key=_as_people_count)


def _as_people_count(path: Path) -> list[Any]:
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", path.name.lower()))]


def note_source(shell: Object, piece: Piece, settings: Mapping[str, Any]) -> None:
    """Keep what `effect_of` needs. `settings` are those that were given besides the preset's."""
    if piece.source:
        shell[SOURCE] = piece.source
        if not settings.keys() & {"text", "picture"} and (content := _content(shell)):
            shell[OWN_CONTENT] = content


def effect_of(shell: Object) -> str:
    """What a cue would have to say to make the shell again."""
    if (content := _content(shell)) and content != shell.get(OWN_CONTENT):
        return content
    described = getattr(properties.settings_of(shell), "description", "")
    return described or shell.get(SOURCE, "").removeprefix(COUNT) or _USUAL[properties.kind_of(shell)]


def _content(shell: Object) -> str:
    """The words or the picture that it draws, as a cue's effect."""
    settings = properties.settings_of(shell)
    if words := getattr(settings, "text", ""):
        return f"{COUNT if shell.get(SOURCE) == COUNT else TEXT} {words}"
    picture = getattr(settings, "picture", None)
    return str(paths.file_of(picture) or picture.name) if picture else ""


def settings_for(piece: Piece, shared: Mapping[str, Any]) -> dict[str, Any]:
    """`shared` are those that the user gave for every shell that has them."""
    return piece.settings | {name: value for name, value in shared.items() if piece.preset.effect.accepts(name)}

"""Presets: JSON files that name an effect, fill in its settings and say how to show it off."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..core.effect import Effect
from ..core.errors import HaloError, brief, unknown
from ..core.settings import Choice, Color, Link, Number, Switch, Text, check_all, defaults, find
from .catalogue import EFFECTS

FORMAT = 1
MAX_BYTES = 1_000_000
BUILT_IN_FONT = "<builtin>"  # what Blender has in place of its path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the presets inside the package; the extension and a checkout hold them beside it.
FOLDER = _PACKAGE / "presets" if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent / "presets"

PROPS = (
    ("SPHERE", "A dark sphere"),
    ("PLANE", "A black plane"),
    ("POND", "Water that mirrors trees and a summer sky"),
    ("PUDDLE", "Water on a road at dusk"),
)
STAGE = (
    Number("poster", 2.0, "Seconds into the shot at which a still or a thumbnail is taken", 0, 3600),
    Number("seconds", 5.0, "Length of the shot", 0.05, 3600),
    Number("cue", 0.0, "Seconds into the shot at which the effect starts or bursts", -3600, 3600),
    Number("elevation", 35.0, "Degrees that the camera stands above the XY plane", -90, 90),
    Number("roll", 0.0, "Degrees that the camera tilts sideways", -180, 180),
    Number("lens", 50.0, "Focal length in millimetres", 10, 300),
    Number("zoom", 1.0, "1 fits the whole effect in the picture; more moves closer", 0.1, 10),
    Number("glow", 0.5, "Strength of the bloom", 0, 10),
    Color("sky", "#020308", "Colour of the background"),
    Number("fitted_to", 0.0, "Size of target that a ripple's lengths suit. 0 takes them as they are", 0, 100_000),
    Switch("takes_object", False, "Added from the menu with an object selected, it takes that as its shape"),
    Choice("prop", "SPHERE", "What a ripple is shown on", PROPS),
)
_DESCRIPTION = Text("description", "", "One line for lists and tooltips")
_KEYS = ("format", "effect", "description", "settings", "keys", "stage")
_SECONDS = Number("seconds of a key", 0.0, "", -100_000, 100_000)

Keys = list[tuple[float, float]]  # seconds from the effect's start, and the value then


@dataclass(frozen=True)
class Preset:
    name: str
    effect: Effect
    description: str
    settings: Mapping[str, Any]
    stage: Mapping[str, Any]
    keys: Mapping[str, Keys] = field(default_factory=dict)


def title(name: str) -> str:
    """A preset's name or id, as it is shown."""
    return name.rpartition("/")[2].replace("_", " ").replace("-", " ").title()


def catalogue(more_folders: Iterable[Path] = ()) -> dict[str, Path]:
    """Preset files by id, "<family>/<name>"."""
    files = (path for folder in (FOLDER, *more_folders) for path in folder.glob("*/*.json"))
    return dict(sorted((f"{path.parent.name}/{path.stem}", path) for path in files))


def load(preset: str | os.PathLike[str], more_folders: Iterable[Path] = ()) -> Preset:
    """Read a preset, given by id or as the path of a JSON file."""
    if not isinstance(preset, str | os.PathLike):
        raise HaloError(f"A preset is an id or the path of a JSON file, not {brief(preset)}.")
    name, known = os.fspath(preset), catalogue(more_folders)
    path = known.get(name, Path(name))
    if name not in known and path.suffix.lower() != ".json":
        raise unknown("preset", name, known)
    try:
        return _from_document(_read(path), path)
    except HaloError as error:
        raise HaloError(f"{path}: {error}") from None


def dumps(effect: Effect, settings: Mapping[str, Any], keys: Mapping[str, Keys]) -> str:
    document = {"format": FORMAT, "effect": effect.kind, "description": "", "settings": settings}
    document |= {"keys": keys} if keys else {}
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _read(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise HaloError(f"A preset may be at most {MAX_BYTES:,} bytes.")
        return json.loads(content, object_pairs_hook=_without_repeats)
    except HaloError:
        raise
    except OSError as error:
        raise HaloError(f"{error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise HaloError(f"Broken JSON at line {error.lineno}, column {error.colno}: {error.msg}.") from None
    except UnicodeDecodeError:
        raise HaloError("The text is not Unicode. Save the file as UTF-8.") from None
    except (RecursionError, ValueError):
        raise HaloError("The JSON is nested too deeply, or holds too long a number.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise HaloError(f"The key {brief(key)} is given twice.")
        found[key] = value
    return found


def _table(value: object, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise HaloError(f"{what} must be a JSON object, not {brief(value)}.")
    return value


def _from_document(document: Any, path: Path) -> Preset:
    version = _table(document, "A preset").get("format")
    if isinstance(version, int | float) and version > FORMAT:
        raise HaloError(f"Format {version} needs a newer Halo FX; this one reads format {FORMAT}.")
    for key in document:
        if key not in _KEYS:
            raise unknown("key", key, _KEYS)
    if version != FORMAT or version is True:
        raise HaloError(f"'format' must be {FORMAT}, not {brief(version)}.")
    kind = document.get("effect")
    if not isinstance(kind, str) or kind not in EFFECTS:
        raise unknown("effect", kind, EFFECTS)
    effect = EFFECTS[kind]
    settings = check_all(effect.settings, _table(document.get("settings", {}), "'settings'"))

    def beside_the_preset(link: Link, file: str) -> str | None:
        file = file.replace("\\", "/")  # as Windows writes it
        # Halo FX 0.1 saved Blender's own font as if it were a file.
        return None if Path(file).name == BUILT_IN_FONT else str(path.parent / file)

    for link in (link for link in effect.links if link.name in settings):
        settings[link.name] = link.with_files(settings[link.name], beside_the_preset)
    keys = {name: _keys(effect, name, given) for name, given in _table(document.get("keys", {}), "'keys'").items()}
    stage = defaults(STAGE) | check_all(STAGE, _table(document.get("stage", {}), "'stage'"), "stage setting")
    return Preset(path.stem, effect, _DESCRIPTION.check(document.get("description", "")), settings, stage, keys)


def keyable(effect: Effect) -> list[Number]:
    """The settings that a preset may hold keys for."""
    return [each for each in effect.plain if isinstance(each, Number) and each.use.keyable]


def _keys(effect: Effect, name: str, given: Any) -> Keys:
    setting = find(keyable(effect), name, "keyable number")
    if not (isinstance(given, list) and given and all(isinstance(key, list) and len(key) == 2 for key in given)):
        raise HaloError(f"The keys of '{name}' must be a list of [seconds, value] pairs, not {brief(given)}.")
    return sorted({_SECONDS.check(seconds): setting.check(value) for seconds, value in given}.items())

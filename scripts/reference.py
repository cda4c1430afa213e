"""Writes the pages that come from the declarations and the presets: python -m scripts.reference"""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from halo_addon.core.settings import Choice, Gradient, Link, Number, Section, Setting
from halo_addon.effects import following, presets, shows
from halo_addon.effects.catalogue import EFFECTS

DOCS = Path(__file__).resolve().parents[1] / "docs"
NOTICE = "<!-- Written by `python -m scripts.reference`. Edit the declarations or the presets instead. -->"
UNITS = {"length": " m", "seconds": " s", "speed": " m/s", "acceleration": " m/s²", "percent": "%"}


def _default(setting: Setting) -> str:
    if isinstance(setting, Number):
        return f"{setting.default:,.6g}{UNITS.get(setting.unit, '')}"
    if isinstance(setting, Link) or setting.default == "":
        return "none"
    return f"`{str(setting.default).lower() if isinstance(setting.default, bool) else setting.default}`".replace(
        "'", '"'
    )


def _allowed(setting: Setting) -> str:
    if isinstance(setting, Choice):
        return "<br>".join(f"`{name}`: {tip}" for name, tip in setting.items)
    if isinstance(setting, Number):
        return f"{setting.low:,.10g} to {setting.high:,.10g}"
    return "colours" if isinstance(setting, Gradient) else setting.allowed


def _table(settings: Iterable[Setting], keys: bool = True) -> list[str]:
    head = ["Name", "Default", "Allowed", *["Keys"] * keys, "What it does"]
    rows = (
        [f"`{each.name}`", _default(each), _allowed(each), *["yes" * each.use.keyable] * keys, each.tip]
        for each in settings
    )
    return ["| " + " | ".join(row) + " |" for row in (head, ["---"] * len(head), *rows)]


def settings_page() -> list[str]:
    lines = [
        "# Settings",
        "",
        NOTICE,
        "",
        "A preset changes some of these defaults. Lengths are in the object's own space.",
    ]
    for effect in EFFECTS.values():
        in_order = sorted(effect.settings, key=lambda setting: list(Section).index(setting.section))
        lines += ["", f"## {effect.label} (`{effect.kind}`)", "", *_table(in_order)]
    for title, options in (
        ("Show options", shows.OPTIONS),
        ("Sound options", following.OPTIONS),
        ("A preset's `stage`", presets.STAGE),
    ):
        lines += ["", f"## {title}", "", *_table(options, keys=False)]
    return lines


def gallery_page() -> list[str]:
    lines = ["# Gallery", "", NOTICE, "", "Each picture is what `halo render PRESET -o still.png` gives."]
    for family, names in groupby(presets.catalogue(), lambda name: name.partition("/")[0]):
        lines += ["", f"## {family.title()}", "", "| | Preset |", "| --- | --- |"]
        lines += [f"| ![](../presets/{name}.jpg) | `{name}`<br>{presets.load(name).description} |" for name in names]
    return lines


def pages() -> dict[Path, str]:
    return {
        DOCS / name: "\n".join(lines) + "\n"
        for name, lines in (("settings.md", settings_page()), ("gallery.md", gallery_page()))
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")

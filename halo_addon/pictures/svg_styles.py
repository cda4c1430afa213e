"""The CSS that drawing programs write and browsers follow, but resvg does not, put in terms that it knows."""

import base64
import re
from collections.abc import Iterator
from urllib.parse import unquote_to_bytes
from xml.etree.ElementTree import Element

from ..core.errors import HaloError, brief

MAX_FAMILIES = 32
MAX_GROWTH = 1000  # characters that a variable may stand for

# What each generic or common family comes to on Windows, macOS and Linux.
_SERIF = "'Times New Roman',Times,'Liberation Serif','Noto Serif','DejaVu Serif'"
_SANS = "Arial,Helvetica,'Liberation Sans','Noto Sans','DejaVu Sans'"
_MONO = "'Courier New',Courier,'Liberation Mono','DejaVu Sans Mono'"
_FAMILIES = {
    **dict.fromkeys(("serif", "times", "times new roman"), _SERIF),
    **dict.fromkeys(("sans-serif", "arial", "helvetica", "arialmt"), _SANS),
    **dict.fromkeys(("monospace", "courier", "courier new"), _MONO),
}
_STYLED = ("style", "fill", "stroke", "color", "stop-color", "flood-color", "stroke-width", "opacity")
_VALUE = r"(?:[^(),]|\([^()]*\))*"  # with at most one level of brackets
_VARIABLE = re.compile(rf"var\(\s*(--[\w-]+)\s*(?:,({_VALUE}))?\)")
_LIGHT_OR_DARK = re.compile(rf"light-dark\(({_VALUE}),{_VALUE}\)")
_WIDE_COLOR = r"(?<![\w-])(?:color|oklch|oklab|lab|lch|hwb|color-mix)\([^;}]*"
# Programs write a plain colour before a wide one, for readers that lack those.
_REPEATED_WIDE = re.compile(rf"((?<![\w-])([\w-]+)\s*:[^;{{}}]*);\s*\2\s*:\s*{_WIDE_COLOR}")
_SPACED_COLOR = re.compile(r"\b(rgb|hsl)a?\(([^,()]*)\)")
_TRANSFORM = re.compile(r"(?<=transform:)[^;}]*")
_ONE_AXIS = {
    "translateX": r"translate(\1)",
    "translateY": r"translate(0 \1)",
    "scaleX": r"scale(\1 1)",
    "scaleY": r"scale(1 \1)",
}
_FAMILY_LIST = re.compile(r"(font-family\s*:|font\s*:[^;}]*?\d(?:px|pt|em|%)\S*\s)([^;}]*)")
_FONT_FACE = re.compile(r"@font-face\s*\{[^}]*\}")
_MEDIA_RULE = re.compile(r"@media[^{]*\{(?:[^{}]|\{[^{}]*\})*\}")


def simplify(root: Element) -> None:
    """A variable has one value throughout: the last that the file gives it."""
    sheets = _sheets(root)
    styles = [*(_MEDIA_RULE.sub("", sheet.text or "") for sheet in sheets), *(e.get("style", "") for e in root.iter())]
    variables = dict(re.findall(r"(?<![\w-])(--[\w-]+)\s*:([^;}]*)", ";".join(styles)))

    def plain(css: str) -> str:
        for _ in range(3 if "var(" in css else 0):
            css = _VARIABLE.sub(lambda found: variables.get(found[1], found[2] or "inherit").strip()[:MAX_GROWTH], css)
        css = _REPEATED_WIDE.sub(r"\1", _LIGHT_OR_DARK.sub(r"\1", css))
        if wide := re.search(_WIDE_COLOR, css):
            raise HaloError(f"It has the colour {brief(wide[0])}. Export it with sRGB colours")
        css = _SPACED_COLOR.sub(_with_commas, css).replace("rebeccapurple", "#639")
        css = _TRANSFORM.sub(_as_attribute, css)
        return _FAMILY_LIST.sub(lambda found: found[1] + _families(found[2]), css)

    for sheet in sheets:
        sheet.text = plain(_MEDIA_RULE.sub("", sheet.text or ""))
    root.attrib.setdefault("font-family", "serif")
    for element in root.iter():
        for name, value in element.items():
            if name == "font-family":
                element.set(name, _families(plain(value)))
            elif name in _STYLED:
                element.set(name, plain(value))


def families_in(root: Element) -> list[str]:
    """Each list of font families that it names."""
    css = ";".join([*(sheet.text or "" for sheet in _sheets(root)), *(each.get("style", "") for each in root.iter())])
    named = {each.get("font-family", "") for each in root.iter()} | {found[1] for found in _FAMILY_LIST.findall(css)}
    return sorted(named - {""})[:MAX_FAMILIES]


def embedded_fonts(root: Element) -> Iterator[tuple[str, bytes]]:
    """Each one's family and file."""
    for rule in _FONT_FACE.findall("".join(sheet.text or "" for sheet in _sheets(root))):
        family = re.search(r"""font-family\s*:\s*["']?([^;"'},]+)""", rule)
        source = re.search(r"""url\(\s*["']?(data:[^"')]+)""", rule)
        if family and source:
            try:
                yield family[1].strip(), data_of(source[1])
            except ValueError:  # a browser would go on to the next family too
                continue


def data_of(url: str) -> bytes:
    kind, _, data = url.partition(",")
    return base64.b64decode(unquote_to_bytes(data) + b"==") if kind.endswith("base64") else unquote_to_bytes(data)


def _as_attribute(transform: re.Match[str]) -> str:
    """An attribute's transform has no units, and no steps along one axis."""
    steps = re.sub(r"(?<=\d)(px|deg)", "", transform[0])
    for name, plain in _ONE_AXIS.items():
        steps = re.sub(rf"{name}\(([^)]*)\)", plain, steps)
    return steps


def _with_commas(color: re.Match[str]) -> str:
    parts = color[2].replace("deg", "").replace("/", " ").split()
    alpha = (f"{part[:-1]}e-2" if part.endswith("%") else part for part in parts[3:])
    return f"{color[1]}a({','.join([*parts[:3], next(alpha, '1')])})"


def _sheets(root: Element) -> list[Element]:
    return [element for element in root.iter() if element.tag.endswith("}style")]


def _families(names: str) -> str:
    return ",".join(_FAMILIES.get(name.strip(" \n\t'\"").lower(), name) for name in names.split(","))

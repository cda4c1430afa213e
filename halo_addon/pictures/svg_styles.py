"""The CSS that drawing programs write and browsers follow, but resvg does not, put in terms that it knows."""

import base64
import re
from collections.abc import Iterator
from urllib.parse import unquote_to_bytes
from xml.etree.ElementTree import Element

MAX_GROWTH = 1000  # characters that a variable may stand for

# What each generic or common family comes to on Windows, macOS and Linux.
_SERIF = "'Times New Roman',Times,'Liberation Serif','Noto Serif','DejaVu Serif'"
_SANS = "Arial,Helvetica,'Liberation Sans'"
_MONO = "'Courier New',Courier,'Liberation Mono','DejaVu Sans Mono'"
_FAMILIES = {
    **dict.fromkeys(("serif", "times", "times new roman"), _SERIF),
    **dict.fromkeys(("sans-serif", "arial", "helvetica", "arialmt"), _SANS),
    **dict.fromkeys(("monospace", "courier", "courier new"), _MONO),
}
_VALUE = r"(?:[^(),]|\([^()]*\))*"  # with at most one level of brackets
_VARIABLE = re.compile(rf"var\(\s*(--[\w-]+)\s*(?:,({_VALUE}))?\)")
_LIGHT_OR_DARK = re.compile(rf"light-dark\(({_VALUE}),{_VALUE}\)")
# Programs write a plain colour before one of these, for readers that lack it.
_WIDE_COLOR = re.compile(r"(?<![\w-])[\w-]+\s*:\s*(?:color|oklch|oklab|lab|lch)\([^;}]*;?")
_FONT_FACE = re.compile(r"@font-face\s*\{[^}]*\}")
_DARK_MODE = re.compile(r"@media[^{]*\{(?:[^{}]|\{[^{}]*\})*\}")


def simplify(root: Element) -> None:
    """A variable has one value throughout: the last that the file gives it."""
    sheets = _sheets(root)
    styles = [*(_DARK_MODE.sub("", sheet.text or "") for sheet in sheets), *(e.get("style", "") for e in root.iter())]
    variables = dict(re.findall(r"(?<![\w-])(--[\w-]+)\s*:([^;}]*)", ";".join(styles)))

    def plain(css: str) -> str:
        for _ in range(3 if "var(" in css else 0):
            css = _VARIABLE.sub(lambda found: variables.get(found[1], found[2] or "inherit").strip()[:MAX_GROWTH], css)
        css = _WIDE_COLOR.sub("", _LIGHT_OR_DARK.sub(r"\1", css))
        return re.sub(r"(?<=font-family:)[^;}]*", lambda found: _families(found[0]), css)

    for sheet in sheets:
        sheet.text = plain(sheet.text or "")
    root.attrib.setdefault("font-family", "serif")
    for element in root.iter():
        for name, value in element.items():
            if name == "font-family":
                element.set(name, _families(plain(value)))
            elif name == "style" or "(" in value:
                element.set(name, plain(value))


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


def _sheets(root: Element) -> list[Element]:
    return [element for element in root.iter() if element.tag.endswith("}style")]


def _families(names: str) -> str:
    return ",".join(_FAMILIES.get(name.strip(" \n\t'\"").lower(), name) for name in names.split(","))

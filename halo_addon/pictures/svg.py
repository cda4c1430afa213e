"""Draws an SVG with resvg, as a browser would.

resvg would open any file that an SVG names. So it gets a copy in which every linked picture is embedded or removed.
"""

import base64
import gzip
import io
import os
import tempfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import resvg_py
from PIL import Image

from ..core.errors import HaloError, brief
from . import bitmaps, svg_styles, svg_text
from .fonts import Font

MAX_BYTES = 20_000_000  # also once unzipped, and for each picture that it links to
MAX_NESTING = 4  # of SVGs that link to SVGs
SIZE = 1536  # pixels along the longer side
NAMESPACE = "http://www.w3.org/2000/svg"
FONT_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.fonts", "~/.local/share/fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"),
    *("$SYSTEMROOT/Fonts", "$LOCALAPPDATA/Microsoft/Windows/Fonts"),
)

_BLOT = f'<svg xmlns="{NAMESPACE}" viewBox="0 0 1 1"><path fill="#f0f" d="M0 0H1V1H0z"/></svg>'.encode()


def paint(path: Path, fallbacks: Sequence[Font]) -> bytes:
    """Its view box, as a PNG. Text is set in the fonts that it embeds, this machine's, or the fallbacks."""
    root = _parsed(_content(path))
    lost = _embed_links(root, path.parent, path.parent.resolve(), 0)
    with tempfile.TemporaryDirectory() as folder:
        fonts = svg_text.prepare(root, fallbacks, Path(folder), draw)
        png = draw(root, SIZE, fonts)
        # Drawings often keep a link to a long-lost sketch in a hidden layer, so only one that shows is an error.
        for element, reason in lost:
            element.set("href", _data_url(_BLOT))
            if draw(root, SIZE, fonts) != png:
                raise HaloError(reason)
    if not Image.open(io.BytesIO(png)).getbbox():
        raise HaloError("It has no shapes to draw inside its view box")
    return png


def draw(root: Element, size: int, fonts: list[str] | None = None) -> bytes:
    """Without a list of font files, even an empty one, it draws no text."""
    try:
        return resvg_py.svg_to_bytes(
            ElementTree.tostring(root, "unicode"),
            width=size,
            height=size,
            dpi=96,
            # A character that a font lacks comes from the first that has it, so this machine's are loaded last.
            skip_system_fonts=True,
            font_files=fonts,
            font_dirs=None if fonts is None else [os.path.expandvars(Path(each).expanduser()) for each in FONT_FOLDERS],
            serif_family=svg_text.LAST_FAMILY,
        )
    except RecursionError:
        raise HaloError("Its groups are nested too deeply") from None
    except BaseException as error:  # a panic in Rust is no Exception, and its class cannot be imported
        if not (isinstance(error, ValueError) or type(error).__name__ == "PanicException"):
            raise
        raise HaloError(f"It is not an SVG that can be drawn: {' '.join(str(error).split())}") from None


def _content(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise HaloError(f"It has {path.stat().st_size:,} bytes; the limit for an SVG is {MAX_BYTES:,}")
    return path.read_bytes()


def _parsed(content: bytes) -> Element:
    try:
        if content[:2] == b"\x1f\x8b":
            with gzip.open(io.BytesIO(content)) as file:
                content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise HaloError(f"Unzipped, it has more than {MAX_BYTES:,} bytes, which is the limit for an SVG")
        root = ElementTree.fromstring(content.lstrip())
    except HaloError:
        raise
    except (ElementTree.ParseError, OSError, EOFError, zlib.error, ValueError, LookupError) as error:
        raise HaloError(f"It is not a whole SVG file: {error}") from None
    if _name(root.tag) != "svg":
        raise HaloError(f"It is not an SVG file: it starts with <{_name(root.tag)}>")
    for element in root.iter():
        if not element.tag.startswith("{"):  # as when it was copied out of a web page
            element.tag = f"{{{NAMESPACE}}}{element.tag}"
    svg_styles.simplify(root)
    return root


def _name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _embed_links(root: Element, base: Path, folder: Path, depth: int) -> list[tuple[Element, str]]:
    """Returns the elements whose links could not be followed, and why."""
    lost, ids = [], {f"#{element.get('id')}" for element in root.iter()}
    for element in root.iter():
        if (kind := _name(element.tag)) not in ("image", "feImage"):
            continue
        links = [element.attrib.pop(name).strip() for name in sorted(element.attrib) if _name(name) == "href"]
        if links and kind == "feImage" and links[0] in ids:
            element.set("href", links[0])
        elif links:
            try:
                element.set("href", _data_url(_linked(links[0], base, folder, depth)))
            except HaloError as error:
                name = "A picture in it" if links[0].startswith("data:") else f"Its link to {brief(links[0])}"
                lost.append((element, f"{name} cannot be drawn: {error}"))
    return lost


def _linked(link: str, base: Path, folder: Path, depth: int) -> bytes:
    """As a PNG, or as an SVG with no links."""
    try:
        if link.startswith("data:"):
            content = svg_styles.data_of(link)
        else:
            url = urlsplit(link.replace("\\", "/"))
            is_local = len(url.scheme) < 2 or url.scheme == "file"  # one letter is a drive
            name = url2pathname(url.path) if url.scheme == "file" else unquote(link.replace("\\", "/"))
            # First by its name alone, as Windows would reach for the network to resolve a path to a share.
            inside = is_local and not url.netloc and not name.replace("\\", "/").startswith("//")
            if not (inside and (path := (base / name).resolve()).is_relative_to(folder)):
                raise HaloError("It is outside the SVG's folder. Embed it, or move it there")
            if not path.is_file():
                raise HaloError("No such file")
            content, base = _content(path), path.parent
    except HaloError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        raise HaloError(getattr(error, "strerror", None) or "The link is damaged") from None
    if picture := bitmaps.identify(io.BytesIO(content)):
        return bitmaps.as_png(bitmaps.decode(picture))
    if depth == MAX_NESTING:
        raise HaloError("Its links run in a circle")
    for _, reason in _embed_links(root := _parsed(content), base, folder, depth + 1):
        raise HaloError(reason)
    return ElementTree.tostring(root)


def _data_url(content: bytes) -> str:
    kind = "png" if content[:4] == b"\x89PNG" else "svg+xml"
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"

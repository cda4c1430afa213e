"""Words as a picture."""

from bpy.types import VectorFont

from ...arrays import Array
from ...core.errors import HaloError, brief
from . import outlines


def picture(text: str, font: VectorFont | None = None) -> Array:
    """White, centred and cropped to the ink, in the form of `images.picture`. A typed \\n also starts a new line."""
    try:
        return outlines.paint_text(text.replace("\\n", "\n"), font)
    except HaloError as error:
        raise HaloError(f"The text {brief(text)}: {error}.") from None

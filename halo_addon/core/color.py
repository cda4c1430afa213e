"""Colours as people write them (sRGB hex) and as Blender stores them (linear)."""

import re
from typing import Any

RGB = tuple[float, float, float]


def to_linear(value: Any) -> Any:
    """Decode sRGB. Takes a number or an array."""
    low = value <= 0.04045
    return low * (value / 12.92) + (1 - low) * ((abs(value) + 0.055) / 1.055) ** 2.4


def to_srgb(value: Any) -> Any:
    low = value <= 0.0031308
    return low * (value * 12.92) + (1 - low) * (1.055 * abs(value) ** (1 / 2.4) - 0.055)


def from_hex(text: str) -> RGB | None:
    match = re.fullmatch(r"#?([0-9a-f]{6}|[0-9a-f]{3})", text.strip(), re.IGNORECASE)
    if match is None:
        return None
    digits = match[1] if len(match[1]) == 6 else "".join(digit * 2 for digit in match[1])
    red, green, blue = (to_linear(byte / 255) for byte in bytes.fromhex(digits))
    return red, green, blue

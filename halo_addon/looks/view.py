"""AgX and Filmic bleach bright colours. Under them, effects give purer and dimmer light."""

from typing import Any

from .shading import Shading, Uniforms

PURITY, DIMMING = 0.6, 0.45


def uniforms(view_transform: str) -> Uniforms:
    return {"view": (0, 0, 0, view_transform in ("AgX", "Filmic"))}


def unbleached(shading: Shading, light: Any, amount: Any) -> Any:
    grey = shading.mean(light)
    tint, purity = light - grey, amount * PURITY
    colorful = shading.math("MINIMUM", shading.math("SQRT", shading.mean(tint * tint) * 3) / (grey + 1e-9), 1)
    purer = shading.math("MAXIMUM", light + tint * purity, grey * (purity * -0.2))
    return purer * (1 - amount * DIMMING * colorful)  # white needs no help

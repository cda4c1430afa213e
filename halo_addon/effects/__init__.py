"""The catalogue: every effect's settings, and the presets that fill them in. No bpy and no numpy."""

from ..model.effect import Effect
from . import fireworks, halos, ripple, sea, shockwave

EFFECTS: dict[str, Effect] = {
    effect.kind: effect for effect in (*halos.EFFECTS, *fireworks.EFFECTS, ripple.RIPPLE, sea.SEA, shockwave.SHOCKWAVE)
}

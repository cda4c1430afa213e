"""The effects that there are. One that is added here before the add-on is registered works like any other."""

from ..core.effect import Effect
from ..ripple.settings import RIPPLE
from . import fireworks, forms, halos, sea, shockwave

EFFECTS: dict[str, Effect] = {
    effect.kind: effect for effect in (*halos.EFFECTS, *fireworks.EFFECTS, RIPPLE, sea.SEA, forms.FORM, shockwave.SHOCKWAVE)
}

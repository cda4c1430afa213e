"""The effects that there are. One that is added here before the add-on is registered works like any other."""

from ..core.effect import Effect
from ..ripple.settings import RIPPLE
from . import emitter, fireworks, forms, halos, sea, shockwave

_ALL = *halos.EFFECTS, forms.FORM, emitter.EMITTER, *fireworks.EFFECTS, RIPPLE, sea.SEA, shockwave.SHOCKWAVE
EFFECTS: dict[str, Effect] = {effect.kind: effect for effect in _ALL}

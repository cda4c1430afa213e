"""The kinds of Blender data that an effect can live in."""

from importlib import import_module

from ...model.effect import Effect
from .body import Body


def of(effect: Effect) -> Body:
    return import_module(f".{effect.body}", __package__).BODY

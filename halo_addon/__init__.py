"""Halo FX: effects made of light, each a pure function of its settings and the time."""


def register() -> None:
    from . import addon

    addon.register()


def unregister() -> None:
    from . import addon

    addon.unregister()

"""The extension's entry. Imports wait for register(), so that test runners can skip this file."""


def register() -> None:
    from . import halo_addon

    halo_addon.register()


def unregister() -> None:
    from . import halo_addon

    halo_addon.unregister()

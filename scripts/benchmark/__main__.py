import argparse
import os
import platform
from importlib import import_module

import bpy
import numpy as np

import halo_addon

from .nodes import warm_up

SUITES = ("halos", "fireworks", "sea", "ripples", "interaction", "delivery", "scaling")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.benchmark")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}; default: all")
    suites = parser.parse_args().suites or SUITES
    if unknown := set(suites) - set(SUITES):
        parser.error(f"no suite {unknown.pop()}; choose from {', '.join(SUITES)}")
    halo_addon.register()
    print(f"Blender {bpy.app.version_string}, numpy {np.__version__}, {os.cpu_count()} cores, {platform.machine()}")
    print("| Case | Halo FX | Peer | Result | Target |\n|---|---|---|---|---|")
    warm_up()
    for suite in suites:
        import_module(f".{suite}", __package__).run()


main()

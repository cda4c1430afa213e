import argparse
import os
import platform
from importlib import import_module

import bpy
import numpy as np

import halo_addon
from halo_addon import api

from . import timing
from .nodes import warm_up

SUMMARISED = ("engine", "halos", "sea", "fireworks", "ripples", "delivery")
SUITES = (*SUMMARISED, "presets", "files", "forms", "emitters", "finale", "shows", "music", "interaction", "scaling")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.benchmark", description="Prints a Markdown table.")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}; default: a summary")
    parser.add_argument("--quick", action="store_true", help="use small sizes, only to see that every row runs")
    parser.add_argument("--presets", nargs="+", default=(), metavar="ID", help="for the engine suite; default: all")
    given = parser.parse_args()
    if unknown := set(given.suites) - set(SUITES):
        parser.error(f"no suite {unknown.pop()}; choose from {', '.join(SUITES)}")
    if unknown := set(given.presets) - set(api.presets()):
        parser.error(f"no preset {unknown.pop()}")
    timing.OPTIONS.quick, timing.OPTIONS.presets = given.quick, given.presets
    halo_addon.register()
    print(f"Blender {bpy.app.version_string}, numpy {np.__version__}, {os.cpu_count()} cores, {platform.machine()}\n")
    print("| Case | Halo FX | Beside | Result | Target |\n|---|---|---|---|---|")
    warm_up()
    for name in given.suites or SUMMARISED:
        suite = import_module(f".{name}", __package__)
        suite.run() if given.suites else suite.summary()


main()

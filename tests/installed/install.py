"""Installs a zip in the bpy module, and runs scripts with it: python install.py ZIP SCRIPT..."""

import runpy
import sys

import bpy

bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
for script in sys.argv[2:]:
    runpy.run_path(script)

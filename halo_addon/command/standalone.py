"""`halo` as pip installs it: loads Blender as a Python module first."""

import sys

from . import system
from .interrupt import stopping_on_ctrl_c


def main() -> int:
    with stopping_on_ctrl_c():
        try:
            import bpy
        except ImportError as error:
            print(f"halo: {system.explain_import_error(error)}", file=sys.stderr)
            return 1
        from .. import register
        from .cli import run

        register()
        try:
            return run(sys.argv[1:])
        finally:
            bpy.app.driver_namespace.clear()  # it holds on to bpy, and 4.5 then hangs at exit


if __name__ == "__main__":
    sys.exit(main())

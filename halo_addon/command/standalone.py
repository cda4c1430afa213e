"""`halo` as pip installs it: loads Blender as a Python module first."""

import sys

from . import system


def main() -> int:
    try:
        import bpy  # noqa: F401
    except ImportError as error:
        print(f"halo: {system.explain_import_error(error)}", file=sys.stderr)
        return 1
    from .. import register
    from .cli import run

    register()
    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())

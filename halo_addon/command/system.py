"""Names the system package that Blender is missing."""

import ctypes
import re
import sys

# Library: (Debian or Ubuntu package, Fedora or RHEL package)
PACKAGES = {
    "libX11": ("libx11-6", "libX11"),
    "libXext": ("libxext6", "libXext"),
    "libXi": ("libxi6", "libXi"),
    "libXt": ("libxt6", "libXt"),
    "libXfixes": ("libxfixes3", "libXfixes"),
    "libXrender": ("libxrender1", "libXrender"),
    "libXxf86vm": ("libxxf86vm1", "libXxf86vm"),
    "libxkbcommon": ("libxkbcommon0", "libxkbcommon"),
    "libSM": ("libsm6", "libSM"),
    "libICE": ("libice6", "libICE"),
    "libGL": ("libgl1", "mesa-libGL"),
}
FOR_GRAPHICS = ("libegl1 libegl-mesa0 libgl1-mesa-dri", "mesa-libEGL mesa-dri-drivers")


def _loads(library: str) -> bool:
    for version in (0, 1, 3, 6):
        try:
            ctypes.CDLL(f"{library}.so.{version}")
        except OSError:
            continue
        return True
    return False


def _advice(packages: list[tuple[str, str]]) -> str:
    debian, fedora = (" ".join(names) for names in zip(*packages, strict=True))
    return f"Run: sudo apt install {debian} (on Fedora: sudo dnf install {fedora})"


def explain_import_error(error: ImportError) -> str:
    match = re.search(r"(lib[\w+-]+)\.so[\d.]*: cannot open", str(error))
    if match is None or match[1] not in PACKAGES:
        return f"Blender's Python module does not load: {error}"
    missing = [names for library, names in PACKAGES.items() if library == match[1] or not _loads(library)]
    return f"Blender needs the system library {match[1]}. {_advice(missing)}"


def explain_no_graphics() -> str:
    advice = _advice([FOR_GRAPHICS]) if sys.platform == "linux" else "Check the graphics driver."
    return f"Blender found no working graphics library. {advice}"

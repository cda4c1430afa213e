"""Uses each library that the installed zip brings, and makes sure that it is the zip's own copy."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

import bpy

LIBRARIES = ("PIL", "resvg_py", "uharfbuzz", "fontTools", "brotli", "bidi")
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><text y="8" font-size="9" fill="red">ש</text></svg>'

assert not set(LIBRARIES) & set(sys.modules), "enabling the extension loaded a library"
extensions = Path(bpy.utils.user_resource("EXTENSIONS"))
sys.path.sort(key=lambda folder: not Path(folder).is_relative_to(extensions))  # this Python may have copies too
api = import_module("bl_ext.user_default.halo_fx.halo_addon.api")
bpy.ops.wm.read_homefile(use_empty=True)
with tempfile.TemporaryDirectory() as folder:
    Path(folder, "a.svg").write_text(SVG, encoding="utf-8")
    pillow, colors = import_module("PIL.Image"), import_module("PIL.ImageCms")
    profile = colors.ImageCmsProfile(colors.createProfile("sRGB")).tobytes()
    # Each has a library of its own inside Pillow, which could clash with Blender's copy.
    for suffix in ("gif", "png", "jpg", "webp", "avif", "tif", "jp2"):
        options = {"compression": "tiff_lzw"} if suffix == "tif" else {}
        pillow.new("RGB", (64, 64), "red").save(Path(folder, f"a.{suffix}"), icc_profile=profile, **options)
    for given in ({"text": "سلام दिल"}, *({"picture": path} for path in Path(folder).iterdir())):
        assert len(api.add("firework/picture", **given).data.polygons) > 200, given
for name in LIBRARIES:
    assert Path(sys.modules[name].__file__).is_relative_to(extensions), name
bpy.ops.wm.read_homefile(use_empty=True)
print(f"The zip reads files on Python {sys.version_info.major}.{sys.version_info.minor}, on {sys.platform}.")

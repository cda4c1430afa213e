"""Runs pytest with Blender on Vulkan. Only from 5.3 does the bpy module start on it."""

import sys
import tempfile
from os import environ

import pytest

with tempfile.TemporaryDirectory() as environ["BLENDER_USER_RESOURCES"]:
    import bpy
    import gpu

    # Blender chooses its back end as it reads the preferences.
    bpy.context.preferences.system.gpu_backend = "VULKAN"
    bpy.ops.wm.save_userpref()
    bpy.ops.wm.read_userpref()
    gpu.init()
    assert gpu.platform.backend_type_get() == "VULKAN"
    sys.exit(pytest.main(sys.argv[1:]))

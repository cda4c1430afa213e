"""Motion blur for the rings in Cycles, which evaluates a shader at one time only. EEVEE renders several."""

from ...blender.nodes.graph import Graph, Wire

# A driver reads these from whichever scene is rendered, with no Python, so a bake follows them too.
_SETTINGS = {
    "shutter": "motion_blur_shutter",
    "blurs": "use_motion_blur",
    "is_cycles": "use_spherical_stereo",  # a driver cannot read the engine's name, and only Cycles has this
    "old": "frame_map_old",
    "new": "frame_map_new",
}


def offset(graph: Graph, place: Wire, frame: Wire) -> Wire:
    """A time of each sample's own, where a frame lasts `frame`. With no shutter, Cycles leaves these nodes out."""
    frames = graph.node("ShaderNodeValue", label="Shutter")[0]
    curve = frames.socket.driver_add("default_value")
    curve.keyframe_points.clear()
    for name, setting in _SETTINGS.items():
        variable = curve.driver.variables.new()
        variable.name, variable.type = name, "CONTEXT_PROP"
        variable.targets[0].context_property, variable.targets[0].data_path = "ACTIVE_SCENE", f"render.{setting}"
    curve.driver.expression = "shutter * blurs * is_cycles * old / new"
    blurs = graph.node("ShaderNodeAttribute", attribute_type="OBJECT", attribute_name="cycles.use_motion_blur")[2]
    return (graph.node("ShaderNodeTexWhiteNoise", {0: place})[0] - 0.5) * blurs * (frames * frame)

"""Time: an instant of a shot, and the past of its animated settings. numpy only, never bpy."""

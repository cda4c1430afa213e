"""From pixels and outlines to the cells of a firework. numpy only, never bpy."""

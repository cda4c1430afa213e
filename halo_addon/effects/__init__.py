"""Every effect's settings and features, and the presets that fill them in. No bpy and no numpy."""

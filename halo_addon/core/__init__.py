"""What a setting, an effect and a preset are. Plain Python: no bpy and no numpy."""

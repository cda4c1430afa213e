"""Operators, panels and the viewport tool. All are thin: the work is done in blender/."""

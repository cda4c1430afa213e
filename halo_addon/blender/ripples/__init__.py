"""Ripples on a mesh that belongs to the user: its materials, its rest shape and its hits."""

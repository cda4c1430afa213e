"""Keeps hits in place on a mesh that moves, deforms or is copied."""

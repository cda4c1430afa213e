"""Handlers that keep saving, rendering and undo safe."""

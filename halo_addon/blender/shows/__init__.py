"""A firework show in a scene: its handle, its shells, their keys in the timeline, and its music."""

"""Fireworks in a scene: their light on it, and on one another's smoke."""

"""Particles on shapes: at rest, morphing and dissolving."""

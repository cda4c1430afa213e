"""Draws ripples for our own engine. shader/ does the same job with nodes."""

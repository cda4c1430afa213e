"""Performing with the pointer: what it is on, trying things out, and recording takes."""

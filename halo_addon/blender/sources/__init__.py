"""Scene data that kernels need, read into arrays. Start at source.py."""

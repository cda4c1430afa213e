"""Scene data that kernels need, read into arrays. Each module has a class `Source`."""

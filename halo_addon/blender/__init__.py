"""The Blender side: reads settings and keys, calls the kernels, and writes attributes and nodes."""

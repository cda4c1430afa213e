"""Between numpy's arrays and Blender's points, meshes and images."""

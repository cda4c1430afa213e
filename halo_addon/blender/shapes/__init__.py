"""The shapes of forms, emitters and morphs: how Blender keeps them, and reading them."""

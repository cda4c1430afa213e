"""The shapes of forms, emitters and morphs: how Blender keeps them, and reading them."""

SOLID = "halo_fx_solid"  # on a form: the object that shows what is left of its model. Also marks that object's nodes

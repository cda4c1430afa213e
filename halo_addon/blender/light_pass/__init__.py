"""Light Pass: Cycles or EEVEE renders the scene, our engine draws the effects, and the compositor adds them.

Between renders it is only a second scene and some idle nodes, so a saved file renders rightly in any Blender.
"""

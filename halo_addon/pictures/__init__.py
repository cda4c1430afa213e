"""From pictures, SVGs and words to pixels, and from pixels to the cells of a firework. Never bpy.

A library reads each format. Import a module that uses one only where it is needed, as each takes time to load.
"""

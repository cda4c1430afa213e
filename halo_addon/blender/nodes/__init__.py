"""Node trees: building them, the materials, the modifiers and the glow."""

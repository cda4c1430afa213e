"""What particles look like, written once against `Shading`. Never imports bpy. Start at particle.py."""

"""The halos: rings of particles that answer hover."""

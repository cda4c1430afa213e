"""The fireworks: one flight, with stars that form a pattern, a picture or a model."""

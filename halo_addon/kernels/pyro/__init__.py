"""Real fireworks: stars, sparks and smoke, each a swarm that flies against the air."""

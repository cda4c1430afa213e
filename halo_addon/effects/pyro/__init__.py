"""Real fireworks: the trade's words, what they mean, and the figures that follow from them."""

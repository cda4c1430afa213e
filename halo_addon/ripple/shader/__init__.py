"""The nodes that draw the rings."""

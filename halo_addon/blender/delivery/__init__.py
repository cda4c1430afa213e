"""Getting effects out: baked into the .blend, or exported."""

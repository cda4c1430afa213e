"""Our own renderer, which draws light with the `gpu` module. Start at render_engine.py and frame.py."""

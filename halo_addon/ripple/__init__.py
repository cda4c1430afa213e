"""The ripple: light that spreads over a user's mesh. Start at settings.py and live.py."""

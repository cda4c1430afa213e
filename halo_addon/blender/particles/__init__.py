"""Effects with points of their own: their geometry and their material. Start at live.py."""

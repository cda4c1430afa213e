"""What a show fires, when and where: its cues, from a director or a cue sheet."""

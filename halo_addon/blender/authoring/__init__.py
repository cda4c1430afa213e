"""What a person or a script asks for: effects, shows, keys and shots."""

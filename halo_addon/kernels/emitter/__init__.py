"""The emitter: when particles are born, how they set off, and how they fly."""

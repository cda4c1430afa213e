"""The `halo` command."""

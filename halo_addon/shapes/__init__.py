"""Where particles rest: shapes, even spreads over them, and short paths from one to another."""

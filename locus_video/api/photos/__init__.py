"""The calls on photos."""

"""Reading and writing video, sound, masks and tracks."""

"""Schedules that run the sweep over the frames of a video or a set of photos."""

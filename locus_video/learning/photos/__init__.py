"""The schedule for photos: no motion term, a cold start for T, and several passes."""

"""Find, cut out and track the moving object in a video."""

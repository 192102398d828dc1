"""What is learned: class shape and edges, palettes, appearance, and the model file."""

"""What is measured in a picture: colour, texture, edges, network patches and motion."""

"""What is inferred for one picture: its transform, deformation and mask."""

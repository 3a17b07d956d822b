"""What moves on a model, and how the pilot's inputs move it."""

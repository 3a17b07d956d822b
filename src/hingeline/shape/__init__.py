"""Read a triangle soup: axes, helper meshes, lifting surfaces, body."""

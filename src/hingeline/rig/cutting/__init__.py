"""Cut control surfaces out of a mesh that has none."""

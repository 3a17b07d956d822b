"""Find the moving parts of a model: from its extras, names, geometry and animations, and the overrides file."""

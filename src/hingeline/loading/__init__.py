"""From a name, a description or a mesh to a complete aircraft."""

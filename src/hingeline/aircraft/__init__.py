"""The frozen description of an aircraft, its file, its planform and its vortex lattice."""

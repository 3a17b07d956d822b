"""The frozen description of an aircraft, its file, and the mesh lofted from it."""

"""A rigged mesh, lofted from a description. Geometry here is in the drawing's [aft, right, up] metres."""

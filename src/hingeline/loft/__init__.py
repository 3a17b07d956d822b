"""Loft a rigged mesh from a description. Geometry here is in the description's [aft, right, up] metres."""

"""Runs laws on a tile of aircraft in vector registers, through Numba. Knows nothing of aircraft."""

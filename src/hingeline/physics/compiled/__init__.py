"""Teaches Numba to run the laws on a whole tile of aircraft at once, one in each vector lane."""

"""Compiles a flight model's step for a batch of aircraft."""

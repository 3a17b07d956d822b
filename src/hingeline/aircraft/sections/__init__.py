"""From a NACA name, coordinates or polars to an aerofoil's plain numbers."""

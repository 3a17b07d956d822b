"""Read and write glTF 2.0. Knows nothing of aircraft."""

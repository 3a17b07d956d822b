"""Read and write glTF 2.0. Nothing here is specific to aircraft."""

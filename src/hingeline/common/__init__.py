"""Errors, files, text, the TOML schema and the disk cache. Knows nothing of aircraft."""

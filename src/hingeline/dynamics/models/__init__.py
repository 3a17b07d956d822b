"""The flight models. Each is a class of parameters and hooks."""

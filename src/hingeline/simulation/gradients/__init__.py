"""The step as a pure function with exact derivatives."""

"""`load`, `import_model` and `write_rig`: from a name, a description or a model to an aircraft or a new file."""

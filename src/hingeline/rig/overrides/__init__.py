"""The file in which a user overrules what was found on a model."""

"""Turns an aircraft's description into the constants that the step reads."""

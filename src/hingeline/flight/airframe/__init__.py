"""Turns an aircraft's description into the tables that the kernel reads."""

"""Recordings: writing and reading them, their CSV and Tacview exports, and the timed controls of `hingeline run`."""

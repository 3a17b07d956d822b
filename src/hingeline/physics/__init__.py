"""The laws of flight, each a small pure function that runs in Python or compiled."""

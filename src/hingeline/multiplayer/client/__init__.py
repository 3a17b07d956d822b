"""A pilot who owns their aircraft: simulated here, and reported to a shared server."""

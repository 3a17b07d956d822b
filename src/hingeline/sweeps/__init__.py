"""Monte Carlo studies and parameter sweeps, in threads or on Ray."""

"""The server of `hingeline view`: a model with sliders for its moving parts, and no simulation."""

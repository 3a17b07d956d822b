"""The autopilot: guidance chooses a turn, a climb and a speed, and loops tuned from the linear model fly them."""

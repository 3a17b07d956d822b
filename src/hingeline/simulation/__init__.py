"""`Simulation`: reset, trim, the linear model, instruments, the world and poses."""

"""The simulation, its flight models, instruments, trim and autopilot."""

"""The equations of motion: state, constants, the step and its stages, and the flight models."""

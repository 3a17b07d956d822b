"""The physical laws, as pure functions of one aircraft's floats. SI, radians, forward-right-down."""

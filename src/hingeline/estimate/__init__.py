"""From a measured shape to an aircraft description: its class, size, surfaces, controls, mass, engines and wheels."""

"""The physics for ArduPilot's software in the loop."""

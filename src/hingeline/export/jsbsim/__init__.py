"""Exports an aircraft as JSBSim's XML."""

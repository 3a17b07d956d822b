"""Measure an aircraft from its triangles alone: axes, helper meshes, lifting surfaces, fuselage and engines."""

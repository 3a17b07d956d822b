"""Write a rig into a GLB: pivots, extras and baked clips."""

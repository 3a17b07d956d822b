"""The hangar: a rig on show in a page, with no simulation."""

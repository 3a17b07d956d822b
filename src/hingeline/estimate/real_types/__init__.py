"""Real types of aircraft: their table, their names, and how near a shape is to each."""

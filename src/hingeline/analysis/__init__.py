"""Performance, stability and reports."""

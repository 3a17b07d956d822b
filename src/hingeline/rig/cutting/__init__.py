"""Cut control surfaces and propellers out of a mesh that has no separate ones."""

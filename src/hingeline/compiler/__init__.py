"""A tracing compiler: from plain Python on floats, through a typed graph, to vector machine code."""

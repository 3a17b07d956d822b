"""Flying together: the host of a shared sky, the client that joins it, and what passes between them."""

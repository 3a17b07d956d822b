"""The client of an owner: a pilot who simulates their own aircraft, and reports its state to the server."""

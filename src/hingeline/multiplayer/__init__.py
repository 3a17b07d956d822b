"""Multiplayer: the server of `hingeline serve`, the client that joins it, and the state reports between them."""

"""The server, its protocol and the viewer's files."""

"""The HTTP and WebSocket server behind `fly`, `replay`, `view` and `show`, and the viewer's files."""

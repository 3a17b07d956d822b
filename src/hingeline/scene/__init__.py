"""What is drawn: the msgspec types that the viewer is sent, and the one source of its TypeScript types."""

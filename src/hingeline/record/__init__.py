"""What a flight leaves behind."""

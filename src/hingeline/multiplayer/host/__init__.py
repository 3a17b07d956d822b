"""A room that many pilots share: guests whom the server simulates, and owners who report."""

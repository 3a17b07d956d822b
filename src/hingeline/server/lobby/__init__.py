"""Choosing what to fly from the page: the start page's side of the server."""

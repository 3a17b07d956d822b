"""The server's side of the start page: listing, uploading and loading the aircraft that a page chooses."""

"""The multiplayer server. It simulates for a guest, who has only a browser. An owner sends it state reports."""

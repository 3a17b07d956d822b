"""Exports an aircraft to fly without Python: as JavaScript, C, C# or a web page."""

"""Pictures and video, drawn with no display."""

"""Pictures, video and glTF, made with no display."""

"""What the sandbox adds to the window."""

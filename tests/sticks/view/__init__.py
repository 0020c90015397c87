"""What Sticks adds to the window."""

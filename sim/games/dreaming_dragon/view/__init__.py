"""What Dreaming Dragon adds to the window."""

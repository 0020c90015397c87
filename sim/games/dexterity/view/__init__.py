"""What a dexterity game adds to the window."""

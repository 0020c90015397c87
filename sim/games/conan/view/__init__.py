"""What Conan adds to the window."""

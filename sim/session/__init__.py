"""A game being played, with no screen."""

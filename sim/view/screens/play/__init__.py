"""The screen on which a game is played, at one window or at a table that is shared over a network."""

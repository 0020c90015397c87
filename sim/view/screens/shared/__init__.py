"""What the play screen adds at a table that is shared over a network."""

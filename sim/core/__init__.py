"""What every game implements, and the parts from which games are made. Knows no game."""

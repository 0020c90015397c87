"""The games. Each turns the engine's facts into turns, scores and a winner."""

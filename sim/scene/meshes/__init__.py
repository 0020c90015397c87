"""Turns model files into shapes that the engine can simulate."""

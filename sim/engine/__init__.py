"""Rigid bodies on a table. Knows no game, and works in mm, g, s and degrees."""

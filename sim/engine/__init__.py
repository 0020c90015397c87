"""Rigid bodies on a table. Knows no game, speaks mm, g, s and degrees, and alone imports PyBullet."""

"""Reads a scene file as people write it, and explains what is wrong with it."""

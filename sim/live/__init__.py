"""Runs a session in real time in a process of its own, so that drawing never slows the physics."""

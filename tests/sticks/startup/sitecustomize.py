"""Adds Sticks to the registry of each process that has this folder on its PYTHONPATH."""

from sim import registry

registry.GAMES["sticks"] = "sticks"

"""The games, one to a folder. Shared code reaches them only through `sim.registry`."""

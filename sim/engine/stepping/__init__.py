"""Chooses the substeps and solver settings of each tick, from what is in the world and what it is doing."""

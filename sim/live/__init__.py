"""Runs a session in real time in a process of its own, so that drawing never slows the physics."""

from sim.processes import Child

CLOSING_A_MATCH_S = 10.0  # A simulation has this long to finish its recording once its window has gone.


def start_simulation() -> Child:
    """Start a process that loads the simulation's code and waits for orders. This itself loads nothing."""
    return Child("sim.live.worker", "serve", CLOSING_A_MATCH_S)

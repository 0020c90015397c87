"""The `tabletop` command with Sticks in its registry, which stands in for a line in sim/registry.py."""

from sim import registry
from sim.cli import main

# Not under the guard below, since the simulation's process imports this module and needs the entry too.
registry.GAMES["sticks"] = "sticks"

if __name__ == "__main__":
    main()

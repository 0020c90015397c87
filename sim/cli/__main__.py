"""Runs the `tabletop` command as `python -m sim.cli`."""

from sim.cli import main

if __name__ == "__main__":
    main()

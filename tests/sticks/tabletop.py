"""The `tabletop` command with Sticks in its registry, which stands in for a line in sim/registry.py."""

import os
import runpy
from pathlib import Path

from sim.cli import main

STARTUP = Path(__file__).parent / "startup"

if __name__ == "__main__":
    # The simulation runs in a child process, which needs the entry too.
    os.environ["PYTHONPATH"] = os.pathsep.join([str(STARTUP), os.environ["PYTHONPATH"]])
    runpy.run_path(str(STARTUP / "sitecustomize.py"))
    main()

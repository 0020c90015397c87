"""The `tabletop` command with Sticks in its registry, which stands in for a line in sim/registry.py."""

import runpy
import sys
from pathlib import Path

from sim.cli import main

STARTUP = Path(__file__).parent / "startup"

if __name__ == "__main__":
    # The simulation runs in a child process, which inherits this path and needs the entry too.
    sys.path.insert(0, str(STARTUP))
    runpy.run_path(str(STARTUP / "sitecustomize.py"))
    main()

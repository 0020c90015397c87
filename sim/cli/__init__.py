"""The `tabletop` command. Each subcommand imports what it needs, so that `--help` is quick."""

import io
import os
import sys

from sim.errors import InputError


def main() -> None:
    # Our arrays are small, and worker processes would fight over numpy's threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a name must not crash a narrow console
    from sim.cli.app import app

    try:
        app(prog_name="tabletop")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)

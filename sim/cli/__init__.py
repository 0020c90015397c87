"""The `tabletop` command. Each subcommand imports what it needs, so that `--help` is quick."""

import _thread
import io
import os
import sys
import threading

from sim.cli.output import printable
from sim.errors import InputError


def _interrupt_again(lost: "sys.UnraisableHookArgs") -> None:
    """Ctrl+C can land in a finaliser, where Python prints it and carries on."""
    if lost.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(lost)


def main() -> None:
    sys.unraisablehook = _interrupt_again
    # Our arrays are small, and worker processes would fight over numpy's threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a name must not crash a narrow console
    from sim.cli.app import app

    try:
        app(prog_name="tabletop")
    except InputError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)

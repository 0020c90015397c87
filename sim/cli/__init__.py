"""The `tabletop` command. Each subcommand imports what it needs, so that `--help` is quick."""

import _thread
import io
import os
import sys
import threading

from sim.cli.output import printable, progress
from sim.errors import InputError
from sim.stages import stages_shown_by


def _interrupt_again(lost: "sys.UnraisableHookArgs") -> None:
    """Raise again a Ctrl+C that landed in a finaliser, where Python would print it and carry on."""
    if lost.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(lost)


def main() -> None:
    """Run the command line. Bad input is printed as one message, and exits 2."""
    sys.unraisablehook = _interrupt_again
    # Our arrays are small, and worker processes would fight over numpy's threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A spawned Python would import from the current folder first, which may hold a stranger's files.
    os.environ["PYTHONSAFEPATH"] = "1"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe or a file its old code page. A name must not crash a narrow console.
            chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if chosen else "utf-8", errors="backslashreplace")
    from sim.cli.app import app

    try:
        with stages_shown_by(lambda doing: progress(doing, None)):
            app(prog_name="tabletop")
    except InputError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)

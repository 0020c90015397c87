"""Runs CoACD in a process of its own, since it cannot be interrupted and may abort.

The process is started with `subprocess`, because `multiprocessing` allows a daemon no children.
"""

import importlib.util
import pickle
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from sim.engine.geometry import Array
from sim.scene.meshes.formats.triangles import Indices, ModelError

TIME_LIMIT_S = 600

_COMMAND = [sys.executable, "-P", str(Path(__file__).with_name("coacd_child.py"))]
_ADVICE = "Simplify it, or set hulls = 1 to fill its hollows."
_POLL_S = 0.05  # on Windows, Ctrl+C does not interrupt a wait


def has_coacd() -> bool:
    """Say whether CoACD is installed. It has no build for some computers."""
    return importlib.util.find_spec("coacd") is not None


def run_coacd(points: Array, faces: Indices, most: int, threshold: float) -> list[Array]:
    """Return the points of at most `most` nearly convex parts of a solid.

    Raises:
        ModelError: if CoACD fails, or takes too long.
    """
    deadline = time.monotonic() + TIME_LIMIT_S
    with (
        TemporaryFile() as answer,
        subprocess.Popen(
            _COMMAND, 0, stdin=subprocess.PIPE, stdout=answer, stderr=subprocess.DEVNULL
        ) as child,
    ):
        try:
            assert child.stdin, "it was asked for"
            job = memoryview(pickle.dumps((points, faces, most, threshold)))
            with suppress(OSError):  # it has died, which its exit code will show
                while job:
                    job = job[child.stdin.write(job) :]
            while child.poll() is None:
                if time.monotonic() > deadline:
                    raise ModelError(
                        f"took over {TIME_LIMIT_S / 60:g} minutes to split into hulls. {_ADVICE}"
                    )
                time.sleep(_POLL_S)
        finally:
            child.kill()
        if child.returncode:
            raise ModelError(f"could not be split into hulls: CoACD failed on it. {_ADVICE}")
        answer.seek(0)
        parts: list[Array] = pickle.load(answer)
        return parts

"""Runs CoACD in a process of its own, since it cannot be interrupted and may abort."""

import importlib.util
import subprocess
from contextlib import closing

from sim.engine.geometry import Array
from sim.processes import Channel, Child
from sim.scene.meshes.formats.triangles import Indices, ModelError

TIME_LIMIT_S = 600

_ADVICE = "Simplify it, or set hulls = 1 to fill its hollows."


def has_coacd() -> bool:
    """Say whether CoACD is installed. It has no build for some computers."""
    return importlib.util.find_spec("coacd") is not None


def run_coacd(points: Array, faces: Indices, most: int, threshold: float) -> list[Array]:
    """Return the points of at most `most` nearly convex parts of a solid.

    Raises:
        ModelError: if CoACD fails, or takes too long.
    """
    with closing(Child(__name__, "serve", stderr=subprocess.DEVNULL)) as child:
        try:
            parts: list[Array] = child.ask((points, faces, most, threshold), TIME_LIMIT_S)
        except TimeoutError:
            raise ModelError(
                f"took over {TIME_LIMIT_S / 60:g} minutes to split into hulls. {_ADVICE}"
            ) from None
        except EOFError:
            raise ModelError(f"could not be split into hulls: CoACD failed on it. {_ADVICE}") from None
    return parts


def serve(parent: Channel) -> None:
    """Split the solid that the parent sends. This runs in the child process."""
    import coacd

    points, faces, most, threshold = parent.receive()
    coacd.set_log_level("off")
    parts = coacd.run_coacd(
        coacd.Mesh(points, faces),
        threshold=threshold,
        max_convex_hull=most,
        resolution=1000,
        mcts_nodes=8,
        mcts_iterations=40,
        mcts_max_depth=2,
    )
    parent.send([corners for corners, _ in parts])

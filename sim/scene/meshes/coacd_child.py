"""The script that coacd_process.py runs. It reads one job from stdin, and writes the parts to stdout."""

import os
import pickle
import sys
from threading import Thread


def _exit_with_the_parent() -> None:
    """Wait for the end of stdin, which comes when the parent is gone, however it went."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    """Split the solid that the parent sends."""
    answer = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever CoACD prints must not join the answer
    points, faces, most, threshold = pickle.load(sys.stdin.buffer)
    # Before the thread starts: on Windows, a pending read of stdin can block a library's loading.
    import coacd

    Thread(target=_exit_with_the_parent, daemon=True).start()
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
    with answer:
        pickle.dump([corners for corners, _ in parts], answer)
    os._exit(0)  # an orderly exit could wait for the thread's read


if __name__ == "__main__":
    main()

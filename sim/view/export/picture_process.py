"""Draws pictures for another process, which sim/api/pictures.py starts.

It reads a line of JSON with the scene, and then answers each line that gives a moment with raw RGB pixels.
"""

import json
import os
import sys

import numpy as np

from sim.core.records import Checkpoint
from sim.errors import InputError
from sim.replay.format import Setup
from sim.view.export.pictures import OffscreenRenderer


def main() -> None:
    """Answer until the input ends."""
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as answers:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # drivers print, and must not do so among pixels
        opening = json.loads(sys.stdin.readline())
        setup = Setup.model_validate_json(json.dumps(opening["setup"]))
        renderer = OffscreenRenderer(setup.scene, setup.layout, tuple(opening["size"]), opening["quality"])
        for moment in map(json.loads, sys.stdin):
            poses = np.reshape(moment["poses"], (-1, 7))
            picture = renderer.moment(poses, Checkpoint.model_validate(moment["checkpoint"]))
            answers.write(picture.convert("RGB").tobytes())
            answers.flush()


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(" ".join(str(error).split()))

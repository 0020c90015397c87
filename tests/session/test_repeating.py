"""A seed gives the same result in every process, whatever the order in which its sets list their names."""

import os

import pytest
from helpers import tabletop

from sim import open_recording


@pytest.mark.parametrize(
    "words",
    [
        ["simulate", "--seconds", 0.1, "--seed", 5],
        ["simulate", "toy-blocks", "--seconds", 1],
        ["autoplay", "--players", "bot:hasty,bot:careless", "--set", "lizards.count=12", "--eggs", 6],
    ],
    ids=["pile", "stack", "game"],
)
def test_a_recording_does_not_depend_on_how_python_hashes_names(words, tmp_path):
    def frames(hash_seed):
        path = tmp_path / f"{hash_seed}.mcap"
        done = tabletop(*words, "--record", path, env=os.environ | {"PYTHONHASHSEED": hash_seed})
        assert done.returncode == 0, done.stderr
        return [poses.tobytes() for _, poses in open_recording(path).frames()]

    assert frames("1") == frames("2") == frames("3")

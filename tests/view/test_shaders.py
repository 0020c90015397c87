"""The high quality relies on nothing that GLSL leaves to the driver, and has contact shadows."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from sim.files.locations import ASSETS
from sim.view.render.meshes import built_in

TESTS = Path(__file__).parents[1]
PICTURES = {"dragon", "room", "conan", "sandbox", "colliders", "no-normals", "mirror"}


@pytest.mark.usefixtures("needs_gl")
def test_no_pixel_of_any_kind_of_geometry_rests_on_an_undefined_result(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(TESTS), prepend=os.pathsep)
    command = [sys.executable, TESTS / "view" / "checked_shaders.py", tmp_path, "320", "180"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    seen = {name: np.asarray(Image.open(tmp_path / f"{name}.png"), dtype=int) for name in PICTURES}
    magenta = {name: int((np.abs(rgb - (255, 0, 255)).max(axis=2) < 12).sum()) for name, rgb in seen.items()}
    assert magenta == dict.fromkeys(PICTURES, 0)
    assert done.stdout == ""  # It lists the missing attributes.
    assert all(np.median(rgb.max(axis=2)) > 60 for rgb in seen.values()), "a picture is dark"


def test_every_built_in_model_has_normals_of_unit_length():
    lengths = [np.linalg.norm(built_in(path.stem).normals, axis=1) for path in ASSETS.glob("models/*.glb")]
    assert np.abs(np.concatenate(lengths) - 1).max() < 0.02

import shutil
from pathlib import Path

import pytest


@pytest.fixture
def gem_scene(tmp_path):
    """A sandbox with a model, in a folder whose name only its host should know."""
    (folder := tmp_path / "anns-own").mkdir()
    shutil.copy(Path(__file__).parents[2] / "scenes/examples/gem.glb", folder)
    piece = 'name = "gem"\nmodel = "gem.glb"\nunits = "m"\nup = "y"\nmaterial = "table"\n'
    piece += "position_mm = [0, 0, 12]\n"
    (folder / "gem.toml").write_text(
        f'format = 1\nname = "Gem"\ngame = "sandbox"\n[[pieces]]\n{piece}', encoding="utf-8"
    )
    return folder / "gem.toml"

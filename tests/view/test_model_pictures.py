"""Users' models as they are drawn."""

import shutil

import numpy as np
import pytest
from helpers import sandbox, tabletop_json
from model_helpers import block, piece, stl, tile_gltf
from PIL import Image

from sim.scene.load import save_scene

pytestmark = pytest.mark.usefixtures("needs_gl")

HUES = {"red": 0, "yellow": 1 / 6, "green": 1 / 3, "blue": 2 / 3}


def picture_of(tmp_path, pieces, *words):
    save_scene(sandbox(*pieces), tmp_path / "s.toml", "")
    tabletop_json("screenshot", tmp_path / "s.toml", "--out", tmp_path / "p.png", "--size", "240x160", *words)
    with Image.open(tmp_path / "p.png") as picture:
        return picture.convert("RGB")


def patches(picture):
    """Return the middle, as x and y from the top left, of each vivid hue that covers part of a picture."""
    hue, saturation, value = np.moveaxis(np.asarray(picture.convert("HSV")) / 255, -1, 0)
    near = {name: np.abs((hue - own + 0.5) % 1 - 0.5) < 0.035 for name, own in HUES.items()}
    masks = {name: mask & (saturation > 0.55) & (value > 0.4) for name, mask in near.items()}
    return {name: np.argwhere(mask).mean(axis=0)[::-1] for name, mask in masks.items() if mask.mean() > 0.01}


@pytest.mark.parametrize("quality", ["high", "low"])
def test_a_texture_is_drawn_the_right_way_up(tmp_path, quality):
    seen = patches(picture_of(tmp_path, [piece(tile_gltf(tmp_path), (0, 0, 5))], "--quality", quality))
    assert seen["red"][0] < seen["green"][0] and seen["blue"][0] < seen["yellow"][0]
    assert seen["red"][1] < seen["blue"][1] and seen["green"][1] < seen["yellow"][1]


@pytest.mark.parametrize(("keys", "hue"), [({}, "blue"), ({"colour": "#00ff00"}, "green")])
def test_a_pieces_colour_replaces_its_models(tmp_path, keys, hue):
    blue = {"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 1, 1]}}
    path = tile_gltf(tmp_path, lambda file: file.update(materials=[blue]))
    assert patches(picture_of(tmp_path, [piece(path, (0, 0, 5), **keys)], "--quality", "low")).keys() == {hue}


def test_a_recording_is_drawn_in_colour_without_its_files(tmp_path):
    save_scene(sandbox(piece(tile_gltf(tmp_path / "mine"), (0, 0, 5))), tmp_path / "s.toml", "")
    tabletop_json("simulate", tmp_path / "s.toml", "--seconds", 0.2, "--record", tmp_path / "g.mcap")
    shutil.rmtree(tmp_path / "mine")
    words = ["--out", tmp_path / "g.gif", "--size", "240x160", "--quality", "low"]
    tabletop_json("replay", "export", tmp_path / "g.mcap", *words)
    with Image.open(tmp_path / "g.gif") as film:
        assert patches(film.convert("RGB")).keys() == HUES.keys()


def test_colliders_show_where_a_hull_fills_a_hollow(tmp_path):
    posts = [block((20, 20, 120), (x, 0, 60)) for x in (-60, 60)]
    pieces = [piece(stl(tmp_path, *posts), (0, 0, 60), hulls=1)]
    plain, overlaid = (
        np.asarray(picture_of(tmp_path, pieces, "--quality", "low", *flag), dtype=int)
        for flag in ([], ["--colliders"])
    )
    change = np.abs(overlaid - plain).max(axis=2)
    assert change[80, 120] > 30  # between the posts
    assert change[:, :40].max() == 0

"""Drawing with no display."""

import subprocess
import sys

import av
import numpy as np
import pytest
import trimesh
from helpers import SMALL_FLAGS, tabletop_json
from PIL import Image

from sim.core.definition import lay_out
from sim.engine.world import World
from sim.games.dreaming_dragon.pile import dragon_pile
from sim.scene.load import load_scene
from sim.view.render.meshes import built_in

pytestmark = pytest.mark.usefixtures("needs_gl")


def shares(path):
    """How much of a picture is the dragon's teal, the table's brown and the eggs' gold."""
    hue, saturation, value = np.moveaxis(
        np.asarray(Image.open(path).convert("HSV"), dtype=float) / 255, -1, 0
    )
    vivid = (saturation > 0.3) & (value > 0.15)
    return [
        (vivid & (low < hue) & (hue < high)).mean()
        for low, high in ((0.45, 0.56), (0.04, 0.1), (0.105, 0.15))
    ]


def after(prelude, *words):
    """Run the command line after some Python."""
    command = [sys.executable, "-c", f"{prelude}\nfrom sim.cli import main; main()", *map(str, words)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=200)


CORE = "import panda3d.core as p; p.load_prc_file_data('', 'gl-version 3 2')"
BROKEN = "from sim.view.render import shaders; shaders.SURFACE_FRAGMENT += 'nonsense'"


@pytest.mark.parametrize(
    ("prelude", "asked", "got"),
    [
        ("", "high", "high"),
        ("", "low", "low"),
        (CORE, "high", "high"),
        (CORE, "low", "low"),
        (BROKEN, "high", "low"),
    ],
    ids=["high", "low", "core-high", "core-low", "broken-shader"],
)
def test_the_dragon_is_drawn_under_each_profile_and_when_a_shader_fails(prelude, asked, got, tmp_path):
    out = tmp_path / "a pícture.png"
    done = after(
        prelude, "screenshot", *SMALL_FLAGS, "--out", out, "--quality", asked, "--size", "480x270", "--json"
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert f'"quality": "{got}"' in done.stdout
    dragon, table, gold = shares(out)
    assert dragon > 0.05
    assert table > 0.4
    assert gold > 0.001


def test_a_sandbox_is_drawn(tmp_path):
    paint = "pieces.marble.colour='#00c0d0'"
    tabletop_json("screenshot", "toy-blocks", "--set", paint, "--out", tmp_path / "x.png", "--quality", "low")
    assert Image.open(tmp_path / "x.png").size == (1280, 720)
    assert 0.001 < shares(tmp_path / "x.png")[0] < 0.01


@pytest.mark.parametrize(
    ("back", "width", "depth"),
    [("flat", 150, 8), ("flat", 190, 16), ("crowned", 195, 3), ("crowned", 160, 6)],
)
def test_the_drawn_back_is_the_one_that_collides(back, width, depth):
    keys = [f"dragon.back={back}", f"dragon.back_width_mm={width}", f"dragon.back_depth_mm={depth}"]
    layout = lay_out(load_scene(overrides=keys))
    look = layout.by_name["back"].look or layout.by_name["dragon"].look
    mesh = built_in(f"{look.model}-light").stretched(look.stretch)
    geometry = dragon_pile(World(layout, {}))
    points = np.random.default_rng(0).uniform(-1, 1, (400, 2)) * geometry.oval.half_axes
    points = points[geometry.oval.outwardness(points) < 0.92]
    solid = np.column_stack([points, geometry.ground(points)])
    apart = trimesh.proximity.closest_point(trimesh.Trimesh(mesh.points, mesh.faces, process=False), solid)[1]
    assert apart.max() < 1.1 * max(width / 150, depth / 8)


def test_a_turn_exports_as_a_gif_that_moves(small_game, tmp_path):
    result = tabletop_json(
        "replay", "export", small_game[0], "--turn", 1, "--out", tmp_path / "t.gif", "--speed", 4
    )
    with Image.open(tmp_path / "t.gif") as gif:
        assert (gif.size, gif.n_frames) == ((640, 360), result["frames"])
        first = np.asarray(gif.convert("RGB"))
        gif.seek(gif.n_frames // 2)
        assert 0.001 < (np.asarray(gif.convert("RGB")) != first).mean() < 0.2
    assert shares(tmp_path / "t.gif")[0] > 0.03


def test_a_video_lasts_from_one_time_to_the_other(small_game, tmp_path):
    words = ["--from", 1, "--to", 1.5, "--size", "64x64", "--quality", "low"]
    tabletop_json("replay", "export", small_game[0], "--out", tmp_path / "t.mp4", *words)
    with av.open(str(tmp_path / "t.mp4")) as video:
        assert [stream.type for stream in video.streams] == ["video", "audio"]
        assert len(list(video.decode(video=0))) == 15


def test_a_game_exports_as_mp4_at_any_size(small_game, tmp_path):
    result = tabletop_json(
        "replay", "export", small_game[0], "--out", tmp_path / "g.mp4", "--speed", 8, "--size", "321x181"
    )
    with av.open(str(tmp_path / "g.mp4")) as video:
        frames = list(video.decode(video=0))
    assert (len(frames), frames[0].width) == (result["frames"], 320)
    assert len(frames) / 30 * 8 == pytest.approx(small_game[1]["seconds"], abs=2)


def test_the_window_and_the_built_in_models_load_without_the_slow_libraries():
    script = (
        "import sys, sim.view.app; from sim.view.render import meshes; from sim.engine import shapes;"
        "meshes.built_in('egg'); box = meshes.of_collider(shapes.box((1, 2, 3)));"
        "assert ((box.points * box.normals).sum(axis=1) > 0).all(), 'a face looks inwards';"
        "assert not {'scipy', 'trimesh', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)

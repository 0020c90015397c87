"""Placing a piece `on` another, and its `scale`."""

import math

import numpy as np
import pytest
from helpers import SAMPLES, run, sandbox, started
from manifold3d import Manifold
from model_helpers import block, inverted, mesh_of, stl

from sim.core.definition import lay_out, specimen_of
from sim.core.records import Checkpoint
from sim.engine.statics.patches import WRITTEN_TOUCH_MM, patches_of
from sim.errors import InputError, PileError
from sim.games.sandbox.layout import fits, laid_scene, written_poses
from sim.scene.load import load_scene, save_scene
from sim.scene.piece_keys import PieceDesign
from sim.scene.pieces import lay_out_pieces

ARCH = SAMPLES.parents[1] / "scenes/examples/arch.toml"
CUBE, BALL, ROD = {"box_mm": (20, 20, 20)}, {"sphere_mm": 20}, {"cylinder_mm": (20, 60)}
ALONG_X, ALONG_Y = {"rotation_deg": (0, 90, 0)}, {"rotation_deg": (90, 0, 0)}


def on(support, x=0, y=0):
    return {"on": support, "position_mm": (x, y)}


def heights(scene):
    layout = lay_out(scene)
    fixed = {piece.name: piece.fixed_at for piece in layout.pieces if piece.fixed_at}
    return [(fixed | written_poses(scene, layout))[piece.name][2] for piece in scene.pieces]


@pytest.mark.parametrize(
    ("lower", "upper", "x", "apart_mm"),
    [
        (CUBE, CUBE, 19.9, 20),
        (CUBE, CUBE | {"rotation_deg": (45, 0, 0)}, 0, 10 + 10 * math.sqrt(2)),
        (CUBE | {"rotation_deg": (0, 45, 0)}, CUBE | {"rotation_deg": (45, 0, 0)}, 3, 20 * math.sqrt(2)),
        (CUBE | {"rotation_deg": (0, 30, 0)}, BALL, 10, (20 - 10 * 0.5) / math.cos(math.pi / 6)),
        (CUBE, BALL, 16, 18),
        (BALL, BALL, 0, 20),
        (BALL, BALL, 12, 16),
        (ROD, BALL, 16, 38),
        (ROD, ROD, 15, 60),
        (ROD | ALONG_X, ROD | ALONG_Y, 7, 20),
        (ROD | ALONG_Y, ROD | ALONG_Y, 12, 16),
        ({"box_mm": (200, 200, 20)}, ROD | {"rotation_deg": (30, 0, 17)}, 0, 15 + 30 * math.cos(math.pi / 6)),
    ],
)
def test_a_piece_rests_where_geometry_says(lower, upper, x, apart_mm):
    top, bottom = heights(sandbox(upper | on("piece 1", x), lower | on("table") | {"fixed": True}))
    assert top - bottom == pytest.approx(apart_mm, abs=1e-4)


def test_statics_sees_the_contact_however_the_pieces_are_turned():
    random, shapes = np.random.default_rng(0), [CUBE, BALL, ROD]
    for trial in range(45):
        lower, upper = (
            shapes[index] | {"rotation_deg": random.uniform(-180, 180, 3).tolist()}
            for index in divmod(trial % 9, 3)
        )
        scene = sandbox(lower | on("table"), upper | on("piece 0", *random.uniform(-12, 12, 2).tolist()))
        layout = lay_out(scene)
        gaps = {
            patch.b: patch.gap_mm
            for patch in patches_of(layout, written_poses(scene, layout), WRITTEN_TOUCH_MM)
        }
        assert [gaps["table"], gaps["piece 0"]] == pytest.approx([0, 0], abs=0.05), trial


def test_pieces_go_down_into_a_scaled_tray_even_if_they_are_flush_with_its_walls(tmp_path):
    hollow = Manifold.cube((30, 30, 20)) - Manifold.cube((20, 20, 20)).translate((5, 5, 4))
    tray = {"model": str(stl(tmp_path, mesh_of(hollow))), "scale": 2} | on("table")
    scene = sandbox(tray, {"box_mm": (40, 40, 6)} | on("piece 0"), BALL | on("piece 0", 25))
    assert heights(scene)[1:] == pytest.approx([8 + 3, 40 + 10], abs=0.01)
    scene = sandbox(tray, BALL | on("piece 0", 3, 4))
    assert run(started(scene), 0.25)[-1, 1, :3] == pytest.approx((3, 4, 18), abs=0.2)
    layout = lay_out(scene)
    assert layout.mass_g(layout.by_name["piece 0"]) == pytest.approx(8 * hollow.volume() / 1000)
    drawn = layout.by_name["piece 0"].look.stretch.apply(layout.surfaces["model 1"].arrays()[0])
    assert sorted(np.ptp(drawn, axis=0)) == pytest.approx([40, 60, 60], abs=0.01)


def test_a_lowered_model_keeps_the_cavity_in_which_a_piece_starts(tmp_path):
    box = {"model": str(stl(tmp_path, block((30, 30, 30)), inverted(block((24, 24, 24))))), "scale": 2}
    for z, is_hollow in ((45, True), (80, False)):
        layout = lay_out(sandbox(box | on("table"), {"sphere_mm": 6, "position_mm": (0, 0, z)}))
        assert (len(layout.shape_of("piece 0").parts) > 1) == is_hollow


def test_scale_gives_the_shape_of_that_size_and_leaves_a_given_mass():
    doubled = [{"box_mm": (40, 40, 40)}, {"sphere_mm": 40}, {"cylinder_mm": (40, 120)}]
    for small, large in zip([CUBE, BALL, ROD], doubled, strict=True):
        layout = lay_out(sandbox(small | on("table") | {"scale": 2, "mass_g": 5}, large | on("table", 99)))
        assert layout.shape_of("piece 0") == layout.shape_of("piece 1")
        assert layout.mass_g(layout.by_name["piece 0"]) == 5


def test_heights_follow_overrides():
    assert heights(load_scene(ARCH)) == [25, 25, 56, 82]
    assert heights(load_scene(ARCH, ["pieces.lintel.scale=2", "pieces.lintel.on=Right-Post"]))[2:] == [62, 94]
    assert heights(load_scene(ARCH, ['pieces.lintel.on=""', "pieces.2.position_mm=[0,0,70]"]))[3] == 96


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("statue.on=lintle", r"statue is on 'lintle', but no piece has that name. Did you mean lintel\?$"),
        ("statue.on=statue", "statue is on statue; put one"),
        ("lintel.on=statue", "lintel is on statue, which is on lintel; put one"),
        ("statue.position_mm=[0,0,82]", "give position_mm only X and Y"),
        ("statue.position_mm=[0,5,0,82]", "list of 2 to 3 items. Write decimals with a point"),
        ('statue.on=""', "position_mm has no height"),
        ("statue.position_mm=[45,0]", r"statue is on lintel, but lowered at \[45, 0\] it misses"),
        ("0.position_mm=[900,0]", "left post is on the table, but"),
        ("lintel.scale=100", "scale makes a size of 8000 mm"),
    ],
)
def test_a_mistake_is_explained(override, message):
    with pytest.raises(InputError, match=message):
        heights(load_scene(ARCH, [f"pieces.{override}"]))


def test_a_design_that_misses_is_not_built_and_no_recording_may_hold_it():
    scene = load_scene(ARCH, ["pieces.statue.position_mm.0=60"])
    with pytest.raises(PileError, match="misses"):
        specimen_of(scene, lay_out(scene), 0).build()
    assert not fits(scene, lay_out(scene))


def test_a_saved_table_keeps_its_pieces_where_they_lay_without_their_supports(tmp_path):
    scene = sandbox(CUBE | on("table"), CUBE | on("piece 0") | {"fixed": True}, BALL | on("piece 1"))
    layout = lay_out(scene)
    saved, _ = laid_scene(
        scene, layout, Checkpoint(pieces={"piece 2": written_poses(scene, layout)["piece 2"]})
    )
    save_scene(saved, tmp_path / "saved.toml", "")
    assert heights(load_scene(tmp_path / "saved.toml")) == [30, 50]


def test_unplaced_pieces_of_one_design_are_alike():
    scene, marble = sandbox(CUBE | on("table")), PieceDesign(sphere_mm=16, material="table")
    cube, first, second = lay_out_pieces(scene, scene.pieces, {"a": marble, "b": marble}).moving
    assert first.replace(name="b") == second
    assert first.look != cube.look

"""What `check` reports of a scene's pieces, and warns of."""

import pytest
from helpers import sandbox, tabletop, tabletop_json
from model_helpers import block, inverted, piece, stl, tile_gltf

from sim.scene.load import load_scene
from sim.session.inspection import inspect_scene


def box(size, position_mm, **keys):
    return {"box_mm": size, "position_mm": position_mm} | keys


def test_each_piece_has_its_size_mass_centre_and_hulls(tmp_path):
    loaded = stl(tmp_path, block((40, 40, 40)), inverted(block((16, 36, 36), (10, 0, 0))))
    elbow = stl(tmp_path, block((10, 10, 30), (0, 0, 15)), block((30, 10, 10), (10, 0, 5)), name="elbow.stl")
    pieces = [piece(loaded), piece(elbow, (99, 0, 50)), box((5, 9, 7), (-99, 0, 9), mass_g=3)]
    report = inspect_scene(sandbox(*pieces, density_g_cm3=0.5))
    rows = [
        (*each["size_mm"], each["mass_g"], *each["centre_mm"], each["hulls"]) for each in report["pieces"]
    ]
    assert rows[0] == pytest.approx((40, 40, 40, 21.632, -4.793, 0, 0, 1), abs=0.002)
    assert rows[1] == pytest.approx((30, 10, 30, 2.5, 6, 0, 11, 2), abs=0.002)
    assert rows[2] == (5, 9, 7, 3, 0, 0, 0, 1)
    gaps = [f"piece {row} starts {mm} mm in the air, and will drop." for row, mm in enumerate((30, 39, 5.5))]
    assert report["warnings"] == gaps


def test_a_die_in_the_wrong_units_is_larger_than_the_table_and_inside_it(tmp_path):
    large, inside = inspect_scene(sandbox(piece(tile_gltf(tmp_path, size=(1.6,) * 3), (0, 0, 8))))["warnings"]
    assert large.startswith("piece 0 is 1600 mm long") and 'units = "cm"' in large
    assert inside.startswith("piece 0 starts inside the table")


def test_pieces_inside_each_other_are_named_and_those_that_touch_are_not():
    cube, card = (20, 20, 20), (88, 63, 0.3)
    pieces = {
        "base": box(cube, (0, 0, 10)),
        "on it": box(cube, (0, 0, 30)),
        "in it": {"sphere_mm": 10, "position_mm": (12, 0, 10)},
        "card": box(card, (200, 0, 0.15)),
        "on the card": box(card, (200, 0, 0.45)),
        "in the card": box(card, (210, 0, 0.5)),
        "sunk": box(cube, (-100, 0, 0)),
        "in the wall": box(cube, (-200, 15, 10)),
        "wall": box(cube, (-200, 0, 5), fixed=True),
    }
    warnings = inspect_scene(sandbox(*(keys | {"name": name} for name, keys in pieces.items())))["warnings"]
    assert [warning.partition(" mm")[0] for warning in warnings] == [
        "in it starts inside base, by 3",
        "in the card starts inside on the card, by 0.25",
        "sunk starts inside the table, by 10",
        "in the wall starts inside wall, by 5",
    ]


def test_a_heap_at_one_place_gives_few_warnings():
    warnings = inspect_scene(sandbox(*[box((9, 9, 9), (0, 0, 5))] * 200))["warnings"]
    assert (len(warnings), warnings[-1]) == (11, "189 more pieces start inside others.")


@pytest.mark.parametrize("name", ["dreaming-dragon", "pick-up-sticks", "conan-dragon", "toy-blocks"])
def test_the_built_in_scenes_give_no_warning(name):
    assert inspect_scene(load_scene(name))["warnings"] == []


def test_a_pile_that_cannot_be_built_is_a_warning():
    (warning,) = inspect_scene(load_scene(overrides=["lizards.count=6", "dragon.back_width_mm=40"]))[
        "warnings"
    ]
    assert "fitted" in warning


def test_check_keeps_its_keys_and_groups_identical_pieces():
    words = ["check", "toy-blocks", "--set", "pieces.top.position_mm=[0,200,0]"]
    report, lines = tabletop_json(*words), tabletop(*words).stdout.splitlines()
    assert (report["ok"], report["game"], report["moving_pieces"]) == (True, "sandbox", 7)
    (dominoes,) = (line.split("  ") for line in lines if "domino" in line)
    assert [cell.strip() for cell in dominoes if cell][:3] == ["domino 1 and 3 more", "8 x 26 x 52", "7.57"]
    assert lines[-1] == f"Warning: {report['warnings'][0]}"


def test_a_piece_that_starts_in_the_air_is_named_with_its_gap():
    scene = sandbox(box((60, 60, 40), (0, 0, 20)), box((40, 40, 40), (0, 0, 75), name="b"))
    assert inspect_scene(scene)["warnings"] == ["b starts 15 mm in the air, and will drop."]

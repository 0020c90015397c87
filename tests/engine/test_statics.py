"""Limit analysis, against closed forms and published results."""

import math

import numpy as np
import pytest

from sim.engine.geometry import from_degrees, pose
from sim.engine.layout import Material
from sim.engine.shapes import box, cylinder, sphere
from sim.engine.statics import CannotJudgeError
from sim.engine.statics.analysis import as_written
from tools.stacks import Block, arch, bevelled, column, house_of_cards, ladder, laid_out, overhang, tower

ROUGH = Material(friction=2)


def judged(blocks, material=ROUGH, **options):
    return as_written(*laid_out([block._replace(material=material) for block in blocks], material), **options)


def atan(slope):
    return math.degrees(math.atan(slope))


@pytest.mark.parametrize("bearing", [0, 10, 37, 200])
@pytest.mark.parametrize(
    ("blocks", "material", "degrees", "how"),
    [
        (column(box((40, 40, 5)), 3), Material(friction=0.4), atan(0.4), "slid"),
        (column(cylinder(20, 15), 4), ROUGH, atan(20 / 60), "tipped"),
        (column(sphere(16), 1), Material(rolling_friction_mm=0.5), atan(0.5 / 8), "rolled"),
    ],
    ids=["slipping", "tipping", "rolling"],
)
def test_a_limit_is_the_closed_form_on_any_bearing(blocks, material, degrees, how, bearing):
    (limit,) = judged(blocks, material).limits([bearing])
    assert (limit.tilt_deg, limit.how) == (pytest.approx(degrees, abs=0.05), how)


def test_the_weakest_bearing_is_found_between_the_compass_points():
    weakest = judged([Block(box((20, 50, 80)), (0, 0, 40), (0, 0, 20))]).weakest()
    assert (weakest.tilt_deg, weakest.bearing_deg % 180) == pytest.approx((atan(20 / 80), 20), abs=0.05)


def test_only_what_is_above_the_weak_joint_gives_way():
    weakest = judged(tower(box((75, 25, 15)))).weakest()
    assert weakest.tilt_deg == pytest.approx(atan(12.5 / 125), abs=0.2)
    assert len(weakest.pieces) >= 45
    assert not {"0", "1", "2"} & set(weakest.pieces)


def test_a_harmonic_stack_stands_up_to_its_sum_and_no_farther():
    assert judged(overhang(8, 0.999)).stands
    assert not judged(overhang(8, 1.001)).stands
    assert judged(overhang(12, 0.95)).limits([0])[0].tilt_deg == pytest.approx(atan(2.5 / 60), abs=0.01)


def test_a_half_circle_needs_the_thickness_that_milankovitch_found():
    assert judged(arch(90, 100, 0.1080)).stands
    assert not judged(arch(90, 100, 0.1070)).stands


@pytest.mark.parametrize(("degrees", "stands"), [(46.6, True), (46.2, False)])
def test_a_ladder_slips_at_the_textbooks_angle(degrees, stands):
    assert atan((1 - 0.4**2) / (2 * 0.4)) == pytest.approx(46.4, abs=0.01)
    assert judged(ladder(degrees, thickness=0.2), Material(friction=0.4)).stands == stands


@pytest.mark.parametrize(("friction", "stands"), [(0.19, True), (0.17, False)])
def test_two_cards_need_a_friction_of_half_the_tangent_of_their_lean(friction, stands):
    assert judged(house_of_cards(1, 20), Material(friction=friction)).stands == stands


def test_blocks_side_by_side_are_not_squeezed_into_one():
    row = [Block(box((10, 40, 60)), (10 * place, 0, 30)) for place in range(3)]
    assert judged(row).limits([0])[0].tilt_deg == pytest.approx(atan(10 / 60), abs=0.05)


def test_the_seam_between_flush_tiles_is_no_chock():
    tiles = [Block(box((50, 50, 5)), (x, 0, 2.5), fixed=True) for x in (0, 50)]
    (limit,) = judged([Block(box((20, 20, 5)), (15, 0, 7.5)), *tiles], Material(friction=0.3)).limits([0])
    assert limit.tilt_deg == pytest.approx(atan(0.3), abs=0.05)


def test_a_ball_in_a_groove_and_a_model_on_cylinders_are_judged():
    rails = [Block(cylinder(10, 80), (x, 0, 5), (90, 0, 0), fixed=True) for x in (-9, 9)]
    assert judged([Block(sphere(20), (0, 0, 17)), *rails]).limits([0])[0].tilt_deg == pytest.approx(
        atan(9 / 12), abs=0.1
    )
    on_rails = judged([Block(bevelled((60, 60, 40)), (0, 0, 30)), *rails])
    assert on_rails.limits([0])[0].tilt_deg == pytest.approx(atan(9 / 20), abs=0.05)


@pytest.mark.parametrize(
    ("blocks", "reason"),
    [
        ([Block(box((20, 20, 20)), (x, 0, 30), fixed=bool(x)) for x in (0, -20, 20)], "wedged"),
        ([Block(box((20, 20, 20)), (0, 0, 25))], "15 mm in the air"),
        ([Block(box((20, 20, 20)), (0, 0, z)) for z in (10, 25)], "5 mm inside"),
        (
            [block._replace(at=np.add(block.at, (0.3 * (not block.fixed), 0, 0))) for block in ladder(60)],
            "gaps",
        ),
        (column(box((20, 20, 1)), 201), "over 200"),
    ],
)
def test_it_says_why_it_cannot_judge(blocks, reason):
    with pytest.raises(CannotJudgeError, match=reason):
        judged(blocks)


def test_pieces_that_are_written_with_gaps_are_judged_where_they_land():
    loose = [Block(box((20, 20, 20)), (0, 0, 10 + 20.4 * level)) for level in range(5)]
    assert judged(loose).weakest().tilt_deg == pytest.approx(atan(20 / 100), abs=0.01)
    dropped = judged([Block(box((20, 20, 60)), (0, 0, 90))], drop=True)
    assert dropped.weakest().tilt_deg == pytest.approx(atan(20 / 60), abs=0.01)


def test_a_rebuilt_stack_follows_the_hands_errors():
    built = {"0": pose((0, 0, 10)), "1": pose((6, 0, 30), from_degrees(0, 0, 0))}
    (limit,) = judged(column(box((20, 20, 20)), 2)).rebuilt(built).limits([0])
    assert limit.tilt_deg == pytest.approx(atan(7 / 20), abs=0.01)


def test_a_joint_shows_where_its_force_acts_and_how_near_it_is_to_going():
    lower, upper = column(box((40, 20, 10)), 2)
    joint, _ = judged([lower, upper._replace(at=(16, 0, 15))]).joints()
    assert (joint.piece, joint.on) == ("1", "0")
    assert joint.at_mm == pytest.approx((16, 0, 10), abs=0.01)
    assert joint.force_n == pytest.approx((0, 0, 8 * 9810e-6), abs=1e-5)
    assert (joint.opening, joint.slipping) == pytest.approx((8 / 12, 0), abs=0.01)
    slope = Block(box((200, 200, 10)), (0, 0, 50), (0, 20, 0), fixed=True)
    at = (7.5 * math.sin(math.radians(20)), 0, 50 + 7.5 * math.cos(math.radians(20)))
    (joint,) = judged([Block(box((40, 40, 5)), at, (0, 20, 0)), slope], Material(friction=0.5)).joints()
    assert joint.slipping == pytest.approx(math.tan(math.radians(20)) / 0.5, abs=0.01)

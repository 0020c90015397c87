"""What the lab measures of one pile, against what is known of it."""

import math

import numpy as np
import pytest
from helpers import FLAT_BACK, SAMPLES, SMALL, assert_refused, bots, sandbox, tabletop, tabletop_json
from lab_helpers import BLOCK, block, degrees, exact, stability, topple

from sim import open_recording
from sim.core.definition import lay_out, specimen_of
from sim.core.disturbance import DisturbedMove
from sim.engine.layout import ticks
from sim.errors import InputError
from sim.lab.measure.topple import METRICS_OF
from sim.replay.timeline import Timeline
from sim.replay.verify import verify
from sim.scene.load import load_scene
from sim.session.headless import play_out, simulate
from sim.session.match import Match

TRAY = [FLAT_BACK, "materials.dragon.friction=0.5"]
TINY = [*TRAY, "lizards.count=2", "eggs.count=1"]
# The top block's centre is 16 mm past its support, and it comes to rest on the block below that.
SLUMPS = [block(60, 30, 15, x=x, floor=15 * row) for row, x in enumerate((0, 28.46, -9.92, 36))]


def measured(scene, *metrics, bearings=1, **keys):
    result = stability(scene, piles=1, bearings=bearings, metrics=metrics or None, workers=1, **keys)
    return result.to_dict()["piles"][0]


def built(scene, seed=0):
    specimen = specimen_of(scene, lay_out(scene), seed)
    return specimen, specimen.build()


@pytest.mark.parametrize("sides", [(20, 20, 60), (10, 30, 100), (3, 3, 4), (200, 200, 600)])
def test_a_block_tips_within_a_degree_of_its_width_over_its_height(sides):
    pile = measured(sandbox(block(*sides), friction=1.5), "tilt_deg")
    assert pile["tilt_deg"] == pytest.approx(degrees(sides[0] / sides[2]), abs=1)


@pytest.mark.parametrize("friction", [0.1, 0.35, 1.2])
def test_a_flat_block_slips_within_a_degree_of_its_friction_angle(friction):
    pile = measured(sandbox(block(60, 60, 6), friction=friction), "tilt_deg")
    assert pile["tilt_deg"] == pytest.approx(degrees(friction), abs=1)


def test_a_flat_block_holds_the_knock_that_slides_it_5_mm():
    pile = measured(exact(block(60, 60, 6), friction=0.5), "knock_mm_s")
    assert pile["knock_mm_s"] == pytest.approx(math.sqrt(2 * 0.5 * 9810 * 5), rel=0.06)


def test_bearings_start_along_x_and_the_weakest_is_named():
    pile = measured(exact(block(30, 10, 60)), "tilt_deg", "knock_mm_s", bearings=4)
    assert [test["bearing_deg"] for test in pile["tilts"]] == [0, 90, 180, 270]
    assert [test["held"] for test in pile["tilts"]] == pytest.approx(
        [degrees(1 / 2), degrees(1 / 6)] * 2, abs=1
    )
    for kind, unit in (("tilt", "deg"), ("knock", "mm_s")):
        held = [test["held"] for test in pile[f"{kind}s"]]
        assert (pile[f"{kind}_{unit}"], pile[f"weakest_{kind}_{unit}"]) == (
            pytest.approx(np.mean(held)),
            min(held),
        )
        assert pile[f"weakest_{kind}_bearing_deg"] in (90, 270)


def test_a_pile_says_what_falls_first_what_is_near_to_it_and_what_rests_on_what():
    pieces = [
        block(80, 80, 10, name="base", mass_g=100),
        block(10, 30, 20, x=20, floor=10, name="post", mass_g=10),
        block(10, 30, 20, x=20, floor=30, name="cap", mass_g=10),
    ]
    pile = measured(exact(*pieces), "tilt_deg")
    assert pile["tilt_deg"] == pytest.approx(degrees(10 / 40), abs=1)
    assert pile["first_to_fall"] == "post"  # the lower of the two that go as one
    assert pile["first_to_fall_from_mm"] == pytest.approx([20, 0, 20], abs=0.3)
    nearness = {piece["name"]: piece["nearness"] for piece in pile["structure"]["pieces"]}
    assert nearness == pytest.approx({"base": 0, "post": 1, "cap": 1}, abs=0.06)
    forces = {(each["piece"], each["on"]): each["force_n"] for each in pile["structure"]["supports"]}
    grams = {("base", "table"): 120, ("post", "base"): 20, ("cap", "post"): 10}
    assert forces == pytest.approx({pair: 9.81e-3 * mass for pair, mass in grams.items()}, rel=0.03)


def test_every_piece_of_a_heap_on_rapier_has_a_support_and_the_back_bears_their_weight():
    scene = load_scene(overrides=[*TRAY, "lizards.count=6", "eggs.count=2", "physics.engine=rapier"])
    layout, structure = lay_out(scene), measured(scene, "height_mm")["structure"]
    names, supports = {piece["name"] for piece in structure["pieces"]}, structure["supports"]
    assert {each["piece"] for each in supports} == names
    weight_n = 9.81e-3 * sum(layout.mass_g(layout.by_name[name]) for name in names)
    borne_n = sum(each["force_n"] for each in supports if each["on"] not in names)
    assert borne_n == pytest.approx(weight_n, rel=0.25)


def test_a_column_gives_way_at_its_foot_though_it_breaks_up_as_it_falls():
    pile = measured(
        exact(*(block(30, 30, 30, floor=30 * row) for row in range(10)), friction=0.5), "tilt_deg"
    )
    assert pile["tilt_deg"] == pytest.approx(degrees(1 / 10), abs=1)
    assert pile["first_to_fall"] == "piece 0"


def test_a_lintel_that_rides_on_its_posts_has_not_slid():
    posts = [block(15, 45, 50, x=x, name=f"post {x}") for x in (-25, 25)]
    pile = measured(exact(*posts, block(80, 40, 12, floor=50, name="lintel")), "tilt_deg")
    assert pile["tilt_deg"] == pytest.approx(degrees(15 / 50), abs=1)  # as for one post alone
    assert pile["first_to_fall"].startswith("post")


@pytest.mark.parametrize("error_mm", [0, 0.2, 3])
def test_each_seed_misplaces_a_piece_by_no_more_than_the_stated_error(error_mm):
    scene = exact(block(20, 20, 20)).replace(placement_error_mm=error_mm)
    places = np.array([built(scene, seed)[1]["piece 0"][:2] for seed in range(6)])
    assert error_mm / 2 <= np.abs(places).max() <= error_mm + 0.01
    assert len(np.unique(places, axis=0)) == (6 if error_mm else 1)


def test_a_large_error_puts_no_piece_inside_its_neighbour():
    scene = exact(*(block(20, 20, 20, x=20 * place) for place in range(3))).replace(placement_error_mm=8)
    assert stability(scene, piles=4, metrics=["height_mm"], workers=1).to_dict()["summary"]["built"] == 4


@pytest.mark.parametrize(
    ("pieces", "cause"),
    [
        ([block(20, 20, 20), block(20, 20, 20, x=14, floor=20, name="top")], "top falls"),
        ([block(20, 20, 20), block(20, 20, 20, x=5)], "inside"),
        (SLUMPS, "piece 3 tips by 2"),
        ([block(20, 20, 2), block(100, 20, 2, x=14, floor=2, name="plank")], "plank tips by"),
        ([block(20, 20, 20), block(20, 20, 20, x=14, floor=35, name="top")], "top starts 15 mm in the air"),
        ([block(20, 20, 20, fixed=True)], "Nothing in the scene can fall"),
    ],
)
def test_a_stack_that_does_not_stand_says_why(pieces, cause):
    pile = measured(exact(*pieces))
    assert (pile["built"], pile["tilt_deg"]) == (False, None)
    assert cause in pile["why_not"]


@pytest.mark.parametrize(
    ("pieces", "gaps"),
    [
        ([block(60, 60, 40), block(40, 40, 40, floor=55)], {"piece 1": 15}),
        (
            [block(20, 20, 20), block(20, 20, 9, x=19.9, floor=4), block(9, 9, 9, x=20, floor=13)],
            {"piece 1": 4},
        ),
        ([block(60, 60, 0.3), block(60, 60, 0.3, floor=0.3), block(9, 9, 9, floor=1.2)], {}),
        ([block(20, 20, 20), block(20, 20, 20, floor=19.5)], {}),
        ([block(20, 20, 20, floor=9, velocity_mm_s=[50, 0, 0]), block(9, 9, 9, 90, 50, fixed=True)], {}),
    ],
    ids=["above", "beside", "cards", "sunk", "thrown"],
)
def test_a_piece_that_starts_in_the_air_is_named_with_its_gap(pieces, gaps):
    expected = [f"{name} starts {mm} mm in the air, and will drop." for name, mm in gaps.items()]
    assert measured(exact(*pieces), "height_mm")["warnings"] == expected
    warnings = []
    topple(exact(*pieces), bearing=0, warn=warnings.append)
    assert warnings == expected


def test_only_what_is_asked_for_is_measured(monkeypatch):
    kinds, decide = [], DisturbedMove.decide
    monkeypatch.setattr(
        DisturbedMove, "decide", lambda move: (kinds.append(move.disturbance.kind), decide(move))
    )
    pile = measured(load_scene(BLOCK), "height_mm")
    assert (kinds, pile["tilt_deg"], pile["creep_mm"]) == ([], None, None)
    assert pile["height_mm"] == pytest.approx(8, abs=0.1)
    assert measured(load_scene(BLOCK), "tilt_deg", bearings=2)["knock_mm_s"] is None
    assert kinds == ["tilt", "tilt"]


def test_a_measured_pile_is_the_one_that_its_seed_plays():
    scene = load_scene(overrides=[*SMALL, *TRAY])
    pile = measured(scene, bot="careless", seed=4)
    assert pile["state_hash"] == simulate(scene, 0, seed=4)["state_hash"]
    game = play_out(scene, bots("careless", "careless"), seed=4)
    assert (pile["eggs_lost"], pile["turns"]) == (3 - game["eggs_left"], game["turns"])
    assert (pile["built"], pile["lizards"], pile["eggs"]) == (True, 5, 3)
    assert 14 < pile["height_mm"] < 45
    assert 0 < pile["creep_mm"] < 0.3
    assert 0 < pile["overlap_mm"] < 0.5
    assert 0.5 <= pile["settle_s"] < 20


@pytest.mark.parametrize("back", [FLAT_BACK, "dragon.crown_mm=10"])
def test_a_lone_lizards_height_is_its_own_on_any_back(back):
    scene = load_scene(overrides=["lizards.count=1", "eggs.count=0", back])
    layout = lay_out(scene)
    thickness_mm = np.ptp(layout.shape_of(layout.moving[0].name).corners(), axis=0).min()
    # It is rigid, so on the crown its ends stand clear of the back.
    assert 0.95 * thickness_mm < measured(scene, "height_mm")["height_mm"] < 1.7 * thickness_mm


def test_a_deeper_back_takes_more_tilt_and_a_harder_knock():
    shallow, deep = (
        measured(
            load_scene(overrides=[*SMALL, *TRAY, f"dragon.back_depth_mm={depth}"]),
            "tilt_deg",
            "knock_mm_s",
        )
        for depth in (1, 25)
    )
    assert deep["tilt_deg"] > shallow["tilt_deg"] + 10
    assert deep["knock_mm_s"] > shallow["knock_mm_s"] + 100


def test_a_lone_lizard_on_a_rimless_back_slides_off_at_its_friction_angle():
    friction = [FLAT_BACK, "materials.dragon.friction=0.3", "materials.lizard.friction=0.3"]
    scene = load_scene(overrides=["lizards.count=1", "eggs.count=0", "dragon.back_depth_mm=0.5", *friction])
    assert measured(scene, "tilt_deg")["tilt_deg"] == pytest.approx(degrees(0.3), abs=1.5)


def test_the_dragons_tilt_hardly_depends_on_how_fast_the_table_is_tilted(monkeypatch):
    def mean_tilt():
        result = stability(load_scene(overrides=TINY), piles=4, bearings=4, metrics=["tilt_deg"], workers=1)
        return result.to_dict()["summary"]["tilt_deg"]["mean"]

    quick = mean_tilt()
    monkeypatch.setattr("sim.core.disturbance._CHECK_TICKS", ticks(0.5))  # ten times as long at each step
    monkeypatch.setattr("sim.core.disturbance._SETTING_OFF_MM", -1)  # and it waits at every one
    assert mean_tilt() == pytest.approx(quick, abs=2.5)


@pytest.mark.parametrize("kind", ["tilt", "knock"])
@pytest.mark.parametrize("source", [(BLOCK, []), ("dreaming-dragon", TINY)], ids=["sandbox", "dragon"])
def test_a_recorded_test_is_the_one_that_was_measured_and_replays(source, kind, tmp_path):
    scene = load_scene(*source)
    (test,) = measured(scene, METRICS_OF[kind][0], seed=2)[f"{kind}s"]
    again = topple(scene, seed=2, test=kind, bearing=test["bearing_deg"], record=tmp_path / "t.mcap")
    assert again.limit.to_dict() == test
    recording = open_recording(tmp_path / "t.mcap")
    assert verify(recording).ok
    timeline = Timeline(recording)
    (fall,) = timeline.falls()
    assert test["first_to_fall"] in timeline.at(fall + 1).caption
    poses = recording.poses()
    path = poses.positions_mm[:, poses.names.index(test["first_to_fall"]), :2]
    bearing = math.radians(test["bearing_deg"])
    assert (path[-1] - path[0]) @ [math.cos(bearing), math.sin(bearing)] > 4


@pytest.mark.usefixtures("needs_gl")
def test_topple_records_the_weakest_bearing_for_the_viewer(tmp_path):
    words = ["topple", "--set", "lizards.count=1", "--eggs", 1, "--bearings", 2]
    words += ["--record", tmp_path / "t.mcap"]
    pile = measured(load_scene(overrides=["lizards.count=1", "eggs.count=1"]), "tilt_deg", bearings=2)
    assert tabletop_json(*words)["held"] == pile["weakest_tilt_deg"]
    film = ["--out", tmp_path / "t.gif", "--size", "64x64", "--quality", "low", "--speed", 8]
    assert tabletop_json("replay", "export", tmp_path / "t.mcap", *film)["frames"] > 3
    assert_refused(tabletop(*words), "already exists")


def test_the_sample_test_still_opens_and_is_not_taken_for_a_game():
    recording = open_recording(SAMPLES / "recordings/recording-2-tilt.mcap")
    assert recording.setup.disturbance.kind == "tilt"
    assert len(Timeline(recording).falls()) == 1
    with pytest.raises(InputError, match="not a game"):
        Match.resuming(recording)

"""What autoplay makes of many games."""

import csv

import pytest
from helpers import FLAT_BACK, tabletop_json
from lab_helpers import autoplay, stability, sweep

from sim import open_recording
from sim.errors import InputError, PileError
from sim.lab import autoplay as games
from sim.lab.report.contents import write_report
from sim.scene.load import load_scene


@pytest.fixture
def made_up_games(monkeypatch):
    """Games that the careful bot wins, but seed 4 is a tie, seed 5 stalls and seed 6 cannot be built."""

    def play_out(scene, bots, *, seed, **_):
        if seed == 6:
            raise PileError("The dragon cannot hold this pile.")
        return {
            "seed": seed,
            "bots": [player.bot for player in bots],
            "turns": 6 if seed == 5 else 20 + seed,
            "winners": [player.name for player in bots if player.bot == "careful" or seed >= 4],
            "players": [
                {"name": player.name, "lizards": 2, "eggs": int(seed != 5), "score": 1} for player in bots
            ],
            "boxed_lizards": 0,
            "eggs_by_third": [0, 1, len(bots) - 1] if seed != 5 else [0, 0, 0],
            "stalled": seed == 5,
        }

    monkeypatch.setattr(games, "play_out", play_out)


@pytest.mark.usefixtures("made_up_games")
@pytest.mark.parametrize(("seats", "wins"), [(2, [2, 2]), (3, [2, 1, 1]), (4, [1, 1, 1, 1])])
def test_swapped_seats_tell_the_bot_from_the_seat_and_leave_out_what_stalled(seats, wins, tmp_path):
    players = ["bot:careful", *["bot:careless"] * (seats - 1)]
    result = autoplay(load_scene(), players=players, games=7, swap_seats=True, workers=1)
    found = result.to_dict()
    summary = found["summary"]
    assert (summary["games"], summary["stalled"], summary["not_played"]) == (6, 1, 1)
    assert found["not_played"] == [{"seed": 6, "why_not": "The dragon cannot hold this pile."}]
    assert [(seat["count"], seat["n"]) for seat in summary["by_seat"]] == [(count, 5) for count in wins]
    assert [(bot["bot"], bot["mean"]) for bot in summary["by_bot"]] == [("careful", 0.8), ("careless", 0)]
    assert summary["by_bot"][0]["low"] < 0.5 < 0.9 < summary["by_bot"][0]["high"] < 1
    assert (summary["ties"]["count"], summary["length"]["mean"], summary["eggs_lost"]["mean"]) == (
        1,
        22,
        seats,
    )
    assert [third["mean"] for third in summary["eggs_by_third"]] == [0, 1, seats - 1]
    assert summary["first_seat_advantage"]["mean"] == pytest.approx((wins[0] + 1 / seats) / 5 - 1 / seats)
    write_report(result, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "stalled on seed 5" in page
    assert "No game could be played on seed 6" in page
    assert "--swap-seats" not in page
    assert [row[0] for row in result.csv_table().rows] == list(range(7))


@pytest.mark.usefixtures("made_up_games")
def test_unlike_bots_that_keep_their_seats_are_said_to_confound_them():
    result = autoplay(load_scene(), games=3, workers=1)
    assert [seat["count"] for seat in result.to_dict()["summary"]["by_seat"]] == [3, 0]
    assert "--swap-seats" in result.headline()


@pytest.mark.usefixtures("made_up_games")
def test_with_no_game_at_all_the_seed_is_named():
    with pytest.raises(InputError, match=r"seed 6.*cannot hold"):
        autoplay(load_scene(), seed=6)


def test_three_real_bots_are_summed_up():
    scene = load_scene(overrides=["lizards.count=2", "eggs.count=1"])
    found = autoplay(
        scene, players="bot:careful,bot:hasty,bot:careless", games=2, swap_seats=True, workers=1
    ).to_dict()
    assert [game["bots"][0] for game in found["games"]] == ["careful", "hasty"]
    summary = found["summary"]
    assert sum(seat["count"] for seat in summary["by_seat"]) + summary["ties"]["count"] == 2
    assert sum(third["mean"] for third in summary["eggs_by_third"]) == summary["eggs_lost"]["mean"]


def test_a_real_stalled_game_is_shown_and_is_in_no_mean():
    # A weak grip alone is not enough, since the jaws can still scoop a light lizard off.
    too_heavy = [
        "materials.lizard.density_g_cm3=25",
        "pincher.push_force_n=0.2",
        "pincher.grip_force_n=0.001",
    ]
    scene = load_scene(overrides=["lizards.count=1", "eggs.count=0", FLAT_BACK, *too_heavy])
    result = stability(scene, piles=1, metrics=["eggs_lost"], bot="careful")
    summary = result.to_dict()["summary"]
    assert (summary["built"], summary["stalled"], summary["eggs_lost"]["n"]) == (1, 1, 0)
    assert result.findings[0].by_pile().rows == [[0, "yes", "stalled"]]


def test_conan_is_summed_up_by_side_in_every_output(tmp_path):
    words = ["autoplay", "conan-dragon", "--players", "bot:random,bot:tactician", "--games", 2]
    files = ["--csv", tmp_path / "g.csv", "--report", tmp_path / "r.html"]
    found = tabletop_json(*words, "--swap-seats", "--workers", 1, *files)
    winners, summary = [game["winner"] for game in found["games"]], found["summary"]
    assert [game["bots"] for game in found["games"]] == [["random", "tactician"], ["tactician", "random"]]
    assert {seat["name"].lower(): seat["count"] for seat in summary["by_seat"]} == {
        side: winners.count(side) for side in ("heroes", "overlord")
    }
    assert summary["length"]["mean"] == sum(game["rounds"] for game in found["games"]) / 2
    rows = csv.DictReader((tmp_path / "g.csv").read_text(encoding="utf-8").splitlines())
    assert [row["winner"] for row in rows] == winners
    assert "Rounds a game" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_game_with_no_pile_can_be_swept_for_its_length_and_fairness():
    result = sweep(
        load_scene("conan-dragon"), {"scenario.last_turn": [1, 2]}, piles=2, bot="random", workers=1
    )
    short, long = (point["summary"] for point in result.to_dict()["points"])
    assert short["rounds"]["mean"] < long["rounds"]["mean"]
    assert short["first_seat_advantage"]["mean"] == -0.5


@pytest.mark.parametrize("study", [None, "s.db"])
def test_a_recording_gets_its_new_folder_whether_or_not_a_worker_sends_it_back(study, tmp_path):
    scene, record = load_scene(overrides=["lizards.count=1", "eggs.count=0"]), tmp_path / "new" / "g.mcap"
    autoplay(scene, record=record, study=study and tmp_path / study, warn=pytest.fail)
    assert open_recording(record).complete

"""Speeds and forces worked out from a recording, and new games that branch from one."""

import time

import numpy as np
import pytest
from helpers import SAMPLES, sandbox

import sim
from sim.replay.branch import STAND_IN, store_branch
from sim.replay.readings import BackgroundRerun, Rerun
from sim.replay.recording import open_recording
from sim.replay.verify import verify

CUBES = sandbox(*({"box_mm": [20, 20, 20], "position_mm": [x, 0, 10]} for x in (0, 80)))


@pytest.fixture
def pushed(tmp_path):
    """A recording of a cube that is thrown upwards, and the velocities and contacts after each tick."""
    with sim.Table(CUBES, record=tmp_path / "pushed.mcap") as table:
        table.push("piece 1", (100, 0, 600))
        seen = [(table.step(), table.velocities["piece 1"], table.contacts())[1:] for _ in range(10)]
    return open_recording(tmp_path / "pushed.mcap"), dict(enumerate(seen, 1))


def test_a_reading_is_what_the_table_had_at_that_tick_in_whatever_order_it_is_asked_for(pushed):
    recording, seen = pushed
    rerun = Rerun(recording)
    row = recording.setup.layout.rows["piece 1"]
    for tick in (3, 9, 9, 1, 2):
        reading, (velocity, contacts) = rerun.at(tick), seen[tick]
        assert (tuple(reading.velocities[row, :3]), reading.contacts) == (velocity.velocity_mm_s, contacts)
    assert reading.velocities[row, 2] == pytest.approx(600 - 9810 * 2 / 60, abs=5)
    rerun.close()


@pytest.mark.parametrize(("build", "reason"), [(None, "not come out as"), ("another", "Another version")])
def test_a_move_has_no_readings_from_where_it_comes_out_differently(pushed, build, reason):
    recording, _ = pushed
    take = recording.takes[0]
    take.start, take.jolts[5] = take.start.replace(engine=build or take.start.engine), take.jolts[1]
    rerun = Rerun(recording)
    with pytest.raises(sim.InputError, match=reason):
        rerun.at(7)
    assert np.any(rerun.at(4).velocities)
    rerun.close()


def test_the_background_process_says_why_it_has_no_reading(tmp_path):
    rerun, deadline = BackgroundRerun(tmp_path / "gone.mcap"), time.monotonic() + 60
    while (found := rerun.at(0)) is None and time.monotonic() < deadline:
        time.sleep(0.05)
    assert "Cannot read" in found
    rerun.close()
    assert "broke off" in rerun.at(1)


def test_a_person_gets_the_movers_seat_in_a_branch_of_a_game_between_bots(small_game):
    recording = open_recording(small_game[0])
    branch = open_recording(store_branch(recording, recording.takes[1]))
    first, second = branch.game.players(branch.history[-1])
    assert (first.name, first.bot, second.name, second.bot) == ("Careful bot", "careful", STAND_IN.name, None)
    assert (branch.scores_by_turn, branch.history[-1].pieces) == (
        recording.scores_by_turn[:1],
        recording.history[1].pieces,
    )
    assert verify(branch).ok
    again = open_recording(store_branch(branch, branch.takes[0]))
    assert again.players == branch.players and again.path != branch.path
    with pytest.raises(sim.InputError, match="is over"):
        store_branch(recording, recording.takes[-1])


@pytest.mark.parametrize(
    "name", ["recording-1", "recording-2-conan", "recording-2-free", "recording-3-hosted"]
)
def test_a_branch_starts_at_any_take_even_one_that_was_undone(name):
    recording = open_recording(SAMPLES / f"recordings/{name}.mcap")
    for take in recording.takes[-3:]:
        if not recording.game.is_over(take.start.checkpoint):
            last = open_recording(store_branch(recording, take)).history[-1]
            assert (last.moves, last.pieces) == (take.start.checkpoint.moves, take.start.checkpoint.pieces)

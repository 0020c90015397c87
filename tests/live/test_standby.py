"""Games that are set up in the background before they are chosen."""

import os
import sys
from contextlib import closing
from threading import Event

import numpy as np
import psutil
import pytest

from sim.core.definition import start_game
from sim.core.records import Player
from sim.live.codec import Encoder
from sim.live.orders import Play, Prepare, from_a_parent
from sim.live.protocol import Failed, MoveStarted, SetupFrame
from sim.live.transport import Standby
from sim.live.worker import PreparedTable, sending_frames
from sim.scene.load import built_in_scenes, load_scene
from sim.session.match import Match
from tools.desktop import wait_for

SMALL = ["lizards.count=3", "eggs.count=2"]
GUESSED = (Player(name="Player 1"),)
CHOSEN = (Player(name="Ann"), Player(name="Careful bot", bot="careful"))


def first(transport, kind):
    return wait_for(
        lambda: next((each for each in transport.received() if isinstance(each, kind)), None), kind
    )


@pytest.mark.parametrize(
    ("name", "overrides", "is_laid_again"),
    [
        ("dreaming-dragon", SMALL, False),
        ("dreaming-dragon", [*SMALL, "eggs.by_hand=true"], True),
        ("conan-dragon", [], False),
    ],
)
def test_a_prepared_table_starts_the_same_game_for_other_players(name, overrides, is_laid_again):
    match, shown = Match(load_scene(name, overrides), 3, CHOSEN), []
    table = PreparedTable(match.scene, match.seed, GUESSED, lambda poses: None)
    with table.open_session(match, pytest.fail, shown.append) as prepared:
        with match.open_session(pytest.fail, None) as plain:
            assert (prepared.checkpoint, prepared.state_hash) == (plain.checkpoint, plain.state_hash)
        assert bool(shown) == is_laid_again


def test_only_the_game_that_is_started_is_recorded_and_the_other_processes_end(tmp_path):
    scene, standby, before = load_scene(overrides=SMALL), Standby(), set(psutil.Process().children())
    backdrop = standby.prepare(Prepare(scene, 1, GUESSED))
    overtaken = standby.prepare(Prepare(scene, 2, GUESSED))
    chosen = standby.prepare(Prepare(scene, 3, GUESSED))
    assert standby.prepare(Prepare(scene, 3, CHOSEN)) is chosen
    first(chosen, SetupFrame)
    wait_for(lambda: not overtaken.is_alive, "the overtaken game to end")
    assert backdrop.is_alive and not list(tmp_path.rglob("*.mcap"))
    with closing(standby.start(Match(scene, 3, CHOSEN, tmp_path / "g.mcap"))) as transport:
        standby.close()
        assert transport is chosen
        assert first(transport, MoveStarted).checkpoint == start_game(scene, 3).set_up(CHOSEN)
    wait_for(lambda: set(psutil.Process().children()) <= before, "every process to end")
    assert [path.name for path in tmp_path.rglob("*.mcap")] == ["g.mcap"]


def test_a_pile_that_could_not_be_prepared_is_refused_once_it_is_started():
    scene, standby = load_scene(overrides=["dragon.back_width_mm=40", "lizards.count=4"]), Standby()
    standby.prepare(Prepare(scene, 1, GUESSED))
    with closing(standby.start(Match(scene, 1, CHOSEN))) as transport:
        assert "fitted" in first(transport, Failed).text


def test_a_prepared_game_whose_process_has_died_is_started_afresh():
    scene, standby, before = load_scene(overrides=SMALL), Standby(), set(psutil.Process().children())
    standby.prepare(Prepare(scene, 1, GUESSED))
    (process,) = set(psutil.Process().children()) - before
    process.kill()
    process.wait(30)
    with closing(standby), closing(standby.start(Match(scene, 1, CHOSEN))) as transport:
        assert first(transport, MoveStarted).yours


@pytest.mark.parametrize("name", built_in_scenes())
def test_an_order_arrives_as_it_was_given(name, tmp_path):
    record = tmp_path / (os.fsdecode(b"caf\xe9.mcap") if sys.platform == "linux" else "café.mcap")
    order = Play(load_scene(name), 2**53, CHOSEN, record, None)
    assert from_a_parent().decode(Encoder().encode(order)) == order


def test_a_set_up_does_not_wait_for_a_busy_window_which_still_gets_its_last_frame():
    is_free, seen = Event(), []
    with sending_frames(lambda frame: seen.append((is_free.wait(30), frame.poses[0, 0]))) as watch:
        for tick in range(9):
            watch(np.full((1, 7), tick))
        is_free.set()
    assert seen == [(True, tick) for tick in (0, 3, 6, 8)]


def test_a_set_up_stops_once_its_window_has_gone():
    def send(frame):
        raise BrokenPipeError

    with pytest.raises(BrokenPipeError), sending_frames(send) as watch:
        wait_for(lambda: watch(np.zeros((1, 7))), "the set-up to be stopped", 30)

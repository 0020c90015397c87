"""Matches of three games, and tables with no hints or undo."""

import os
from contextlib import closing

import pytest
from helpers import assert_refused, bots, tabletop

from sim import open_recording
from sim.core.contest import NO_AIDS, Contest, GameScore, Series
from sim.core.records import Player
from sim.live.protocol import MoveStarted, Notice, Undo
from sim.live.transport import Transport
from sim.net.hosting import HostingPlan
from sim.net.invitation import Address
from sim.replay import storage
from sim.replay.library.catalogue import Catalogue
from sim.scene.load import load_scene
from sim.session.headless import play_move
from sim.session.match import Match
from sim.view.screens.menu.state import MenuState
from sim.view.screens.play.series_table import verdict
from tools.desktop import wait_for

ANN_AND_BO = (Player(name="Ann"), Player(name="Bo"))


def series_of(*scores):
    series = Series(key="k")
    for each in scores:
        series = series.after(GameScore.of(ANN_AND_BO, each, None))
    return series


def lizards(count):
    return load_scene(overrides=[f"lizards.count={count}", "eggs.count=0"])


@pytest.mark.parametrize(
    ("scores", "said"),
    [
        ([(5, 3)], "Ann leads by 2."),
        ([(5, 3), (1, 3)], "Level at the top!"),
        ([(5, 4), (5, 4), (1, 9)], "Bo wins the match!"),
        ([(5, 4), (5, 4), (1, 3)], "Ann wins the match!"),
        ([(5, 4), (4, 5), (3, 3)], "Ann and Bo share the match!"),
    ],
)
def test_the_most_points_win_a_match_and_then_the_most_games(scores, said):
    assert verdict(series_of(*scores))[0] == said


def test_a_game_that_is_lost_by_a_fall_gains_its_loser_nothing():
    assert GameScore.of(ANN_AND_BO, (7, 2), loser=0) == GameScore(points={"Ann": 0, "Bo": 2}, winners=("Bo",))


def test_the_menus_choices_hold_for_the_next_game_which_the_next_player_starts():
    state = MenuState()
    set_up = state.set_up(state.offers[0])
    set_up.aids, set_up.is_series = False, True
    first = set_up.match(1)
    second = first.next_in(series_of((1, 2)), 2)
    assert (first.contest.series.games, second.contest) == ((), Contest(aids=False, series=series_of((1, 2))))
    assert second.players == first.players[::-1]
    assert not set_up.plan().welcome().setup.contest.aids


def test_a_match_can_be_continued_between_its_games_until_the_next_has_begun():
    storage.recordings_folder().mkdir(parents=True)
    for number in range(3):
        path, series = storage.recordings_folder() / f"{number}.mcap", series_of(*[(1, 0)] * number)
        match = Match(lizards(1), 1, tuple(bots("careful")), path, contest=Contest(series=series))
        with match.open_session(print, None) as session:
            while not session.over:
                play_move(session)
        os.utime(path, (number + 1,) * 2)
        item = Catalogue().to_continue()
        assert (item and item.path) == (path if number < 2 else None)
        assert Match.resuming(open_recording(path)).contest.series == series


def test_a_game_with_no_aids_refuses_an_undo_after_it_is_resumed_and_tells_its_guests(tmp_path):
    path, players = tmp_path / "g.mcap", (*bots("careful"), Player(name="Ann"))
    with Match(lizards(4), 1, players, path, contest=Contest(aids=False)).open_session(
        print, None
    ) as session:
        play_move(session)
    recording, heard = open_recording(path), []
    assert not HostingPlan.resuming(recording, None, Address(), True).welcome().setup.contest.aids
    with closing(Transport(Match.resuming(recording), heard.append)) as transport:
        transport.send(Undo())
        wait_for(lambda: Notice(NO_AIDS) in heard, "the refusal")
    assert [each.checkpoint.turns for each in heard if isinstance(each, MoveStarted)] == [1]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["toy-blocks", "--match"], "take turns for points"),
        (["--resume", "g.mcap", "--no-aids"], "as the game"),
    ],
)
def test_a_choice_that_cannot_apply_is_refused(words, reason):
    assert_refused(tabletop("play", *words), reason)

"""The challenges, their proofs, and the user's progress."""

import pytest
from helpers import SAMPLES

from sim.core.definition import start_game
from sim.games.dexterity.pile import Rebuilder
from sim.replay.format import Cause
from sim.replay.recording import open_checkpoints
from sim.session.ladder import NO_PROGRESS, keep_score, ladder, load_progress, progress_path
from sim.session.match import Match
from tools.challenges import tremor_seeds

REMAKE = "remake the proof with python -m tools.challenges"
SAMPLE = (SAMPLES / "challenges-1.json").read_text(encoding="utf-8")
FIRST, SECOND, *_ = CHALLENGES = ladder().challenges


def stored(text):
    progress_path().parent.mkdir(parents=True, exist_ok=True)
    progress_path().write_text(text, encoding="utf-8")


@pytest.mark.parametrize("challenge", [ladder().lesson, *CHALLENGES], ids=lambda each: each.key)
def test_a_bot_has_reached_par_with_no_undo_on_the_scene_and_the_pile_that_the_player_gets(challenge):
    proof, scene = open_checkpoints(challenge.proof), challenge.scene()
    game, first, last = start_game(scene, challenge.seed), proof.history[0], proof.history[-1]
    assert proof.scene == scene and proof.seed in tremor_seeds(challenge), REMAKE
    assert first.pieces.keys() == {piece.name for piece in game.layout.moving}
    assert Rebuilder(game.arena).steadied(first.pieces).keys() == first.pieces.keys(), REMAKE
    assert [bool(player.bot) for player in game.players(first)] == [True]
    assert {take.start.cause for take in proof.takes} == {Cause.SET_UP, Cause.PLAYED}
    assert game.is_over(last) and game.scores(last)[0] >= challenge.par > 0


def test_a_challenge_starts_from_its_proofs_pile_whatever_its_seed_would_deal_and_can_be_resumed(tmp_path):
    match = SECOND.match("Ann")._replace(seed=SECOND.seed + 1, record=tmp_path / "g.mcap")
    with match.open_session(print, None) as session:
        assert session.checkpoint.pieces == open_checkpoints(SECOND.proof).history[0].pieces
        assert [(each.name, each.bot) for each in session.game.players(session.checkpoint)] == [("Ann", None)]
    contest = Match.resuming(open_checkpoints(match.record)).contest
    assert (contest.challenge, contest.aids) == (SECOND.key, False)


def test_par_passes_a_challenge_and_opens_another_and_a_worse_game_takes_nothing_away():
    def open_ones():
        return [each for each in CHALLENGES if load_progress()[0].is_open(each)]

    keep_score(SECOND, SECOND.par - 1)
    assert (load_progress()[0].passed, open_ones()) == ((), list(CHALLENGES[:3]))
    for score in (SECOND.par, 0):
        keep_score(SECOND, score)
    progress, notice = load_progress()
    assert (progress.best, progress.tally, notice) == ({SECOND.key: SECOND.par}, "1 of 12 passed", "")
    assert open_ones() == list(CHALLENGES[:4])


def test_the_sample_loads_and_keeps_a_challenge_that_this_version_lacks():
    stored(SAMPLE)
    assert load_progress()[0].to_pass == list(CHALLENGES[1:])
    keep_score(SECOND, 2)
    assert load_progress()[0].best == {"first-catch": 3, "the-nest": 2, "a-later-one": 7}


@pytest.mark.parametrize("text", [SAMPLE[:-9], SAMPLE.replace('"format":1', '"format":2'), "[]"])
def test_a_file_that_cannot_be_used_is_reported_and_never_overwritten(text):
    stored(text)
    progress, notice = load_progress()
    assert progress == NO_PROGRESS and str(progress_path()) in notice
    keep_score(FIRST, FIRST.par)
    assert progress_path().with_name("challenges-kept.json").read_text(encoding="utf-8") == text
    assert load_progress()[0].passed == (FIRST.key,)

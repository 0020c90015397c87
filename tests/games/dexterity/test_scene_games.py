"""A game that is only a scene file has all that Dreaming Dragon has."""

import math
import re
import subprocess
from pathlib import Path

import gymnasium
import pytest
from helpers import SAMPLES, TABLETOP, bots

import sim
from sim.core.definition import WHOLE, lay_out
from sim.envs import dexterity_env
from sim.games.dexterity import wording
from sim.games.dexterity.bots import BOTS
from sim.games.dexterity.definition import DEFINITION
from sim.games.dexterity.schema import GamePiece, Heap, KindKeys, PincherKeys, RuleKeys
from sim.replay.verify import verify
from sim.session.headless import play_out
from sim.session.session import Session
from tools.scripted_guest import ScriptedGuest

ROOT = Path(__file__).parents[3]
LOGS = SAMPLES / "scenes/scene-1-dexterity.toml"


def logs(**overrides):
    """Three logs that are worth 2 each, and a berry that costs 1, on a stump."""
    return sim.load_scene(LOGS, overrides)


def placed(*pieces, **rules):
    """The same stump, with only these pieces on it. Each is a kind, a name, its support and a place."""
    stump, keys = logs().pieces[0].model_dump(exclude_unset=True), ("kind", "name", "on", "position_mm")
    own = [dict(zip((*keys, "rotation_deg"), piece, strict=False)) for piece in pieces]
    rules = {f"rules.{key}": value for key, value in rules.items()}
    return logs(pieces=[stump, *own], **{"kinds.log.count": 0, "kinds.berry.count": 0}, **rules)


APART = [("log", f"log {number}", "stump", (20, 25 * number - 15)) for number in range(3)]
CROSSED = [("log", "lower", "stump", (20, 10)), ("log", "upper", "lower", (20, 10), (0, 0, 90))]
BERRY = ("berry", "the berry", "stump", (65, 10))


def take(table, piece):
    events = table.play(table.grips(piece)[0])
    return {event.kind: event.text for event in events}


def drop_the_berry(table):
    table.push("the berry", (400, 0, 0))
    return {event.kind: event.text for event in table.play(table.grips()[0])}


def test_the_referee_scores_in_the_games_own_words_and_undo_takes_that_back():
    with sim.Table(placed(*APART, BERRY), players=["Ann", "Bo"]) as table:
        assert take(table, "log 0")["turn"] == "Ann took a log."
        assert (table.scores, table.mover) == ((2, 0), 1)
        said = drop_the_berry(table)
        assert (said["fell"], said["turn"]) == (
            "Oh no! A berry fell, which ends the turn.",
            "Bo dropped a berry.",
        )
        assert table.scores == (2, -1)
        berries = [(seat["taken"]["berry"], seat["dropped"]["berry"]) for seat in table.summary()["players"]]
        assert berries == [(0, 0), (0, 1)]
        table.undo()
        assert (table.scores, table.mover, "the berry" in table.poses) == ((2, 0), 1, True)


def test_moving_another_piece_is_a_foul_and_wins_nothing():
    with sim.Table(placed(*CROSSED, foul_moved_mm=2), players=["Ann", "Bo"]) as table:
        assert take(table, "lower")["foul"] == "Foul! A log moved, which ends the turn."
        assert (table.scores, table.mover, len(table.poses)) == ((0, 0), 1, 2)
        table.undo()
        assert "foul" not in take(table, "upper")
        assert table.scores == (2, 0)


def test_a_taker_goes_again_up_to_the_limit():
    with sim.Table(placed(*APART, again_after_taking=True, most_in_a_row=2)) as table:
        movers = [take(table, name) and table.mover for name in ("log 0", "log 1")]
        assert (movers, table.scores) == ([0, 1], (4, 0))


def test_a_fall_loses_the_game_whatever_the_score():
    with sim.Table(
        placed(*APART, BERRY, fall_loses=True, again_after_taking=True), players=["Ann", "Bo"]
    ) as table:
        take(table, "log 0")
        assert drop_the_berry(table)["over"] == "Bo wins!"
        assert table.over and table.scores[0] > table.scores[1]


def test_the_rules_are_made_from_the_keys_where_there_is_no_text():
    text = " ".join(wording.rules_of(logs(**{"rules.text": "", "rules.foul_moved_mm": 3}).rulebook))
    for words in ("lift a log", "A log scores 2", "A fallen berry scores -1", "by 3 mm is a foul"):
        assert words in text


@pytest.mark.parametrize("bot", BOTS)
def test_each_bot_clears_the_table_and_its_recording_verifies(bot, tmp_path):
    result = play_out(placed(*APART[:2]), bots(bot), seed=1, record=tmp_path / "game.mcap")
    assert (result["players"][0]["score"], result["stalled"]) == (4, False)
    recording = sim.open_recording(tmp_path / "game.mcap")
    assert recording.scores_by_turn[-1] == (4,) and verify(recording).ok


def test_hints_tell_a_clean_lift_from_a_foul():
    scene = placed(*CROSSED, foul_moved_mm=2)
    with Session.new(scene, 0, bots("careful")) as session:
        hints = DEFINITION.hints(scene, lay_out(scene), 0, session.checkpoint, WHOLE)
        assert {hint.piece: hint.worth for hint in hints} == {"upper": 2, "lower": -1}


def test_a_bot_scatters_a_heap_whose_free_pieces_have_resisted():
    def farthest_mm(seed):
        with Session.new(placed(*CROSSED, foul_moved_mm=2), seed, bots("careful")) as session:
            game, first = session.game, session.checkpoint
            stuck = game.checkpoint_of(0, game.state_of(first).replace(resisted=("upper",)), first.pieces)
            move = game.begin(stuck)
            commands = game.bot(stuck, move.world)
            while not move.result:
                move.tick(next(commands) if move.accepts_input else None)
            move.world.close()
            return math.dist(move.result.pieces.get("upper", first.pieces["upper"])[:2], (20, 10))

    assert any(farthest_mm(seed) > 10 for seed in range(12))


def test_a_guest_plays_a_hosted_game_to_its_end(tmp_path):
    words = ["host", LOGS, "--no-window", "--listen", "127.0.0.1:0", "--players", "guest"]
    small = ["--set", "kinds.log.count=0", "--set", "kinds.berry.count=0", "--record", tmp_path / "g.mcap"]
    with subprocess.Popen([*TABLETOP, *words, *small], stdout=subprocess.PIPE, text=True) as host:
        try:
            ScriptedGuest(host.stdout.readline().strip(), "Ann").play_to_the_end()
            assert host.wait(120) == 0
        finally:
            host.kill()
    assert sim.open_recording(tmp_path / "g.mcap").scores_by_turn[-1] == (2,)


def test_the_lab_measures_its_piles_and_its_games():
    piles = sim.sweep(logs(), vary={"kinds.log.count": [0, 2]}, piles=1, metrics=["pieces"], workers=1)
    assert [row["pieces"] for row in piles.rows] == [2, 4]
    games = sim.autoplay(placed(*APART), players=["bot:careful", "bot:careful"], workers=1).to_dict()
    assert games["games"][0]["winners"] == [games["games"][0]["players"][0]["name"]]
    assert games["summary"]["failed_attempt_share"]["mean"] == 0


def test_the_environments_reward_its_points():
    scene = placed(*APART[:1])
    with gymnasium.make("sim.envs:Dexterity-v0", scene=scene) as env:
        _, info = env.reset(seed=0)
        _, reward, is_over, _, info = env.step(info["action_mask"].argmax())
        assert (reward, is_over, info["taken"]) == (2, True, 1)
    with gymnasium.make("sim.envs:Pincher-v0", scene=scene) as env:
        before = env.reset(seed=0)[0]["pincher"]
        assert env.step([0, 0, 1, 0, 0, 1])[0]["pincher"][2] > before[2]
    env = dexterity_env(scene)
    env.reset(seed=0)
    env.step(env.last()[0]["action_mask"].argmax())
    assert env.rewards == {"player_0": 2, "player_1": 0}
    env.close()


def test_the_manual_shows_the_example_as_it_is():
    example = (ROOT / "scenes/examples/monkeys.toml").read_text(encoding="utf-8")
    assert f"```toml\n{example}```" in (ROOT / "docs/adding-a-game.md").read_text(encoding="utf-8")
    assert wording.target(sim.load_scene(ROOT / "scenes/examples/monkeys.toml").rulebook).many == "monkeys"


def test_the_manual_has_every_key():
    named = set(re.findall(r"`([\w.]+)`", (ROOT / "docs/scenes.md").read_text(encoding="utf-8")))
    tables = {"": (KindKeys, GamePiece), "heap.": (Heap,), "rules.": (RuleKeys,), "pincher.": (PincherKeys,)}
    keys = {table + key for table, models in tables.items() for each in models for key in each.model_fields}
    assert keys - named == set()
